#include "services/api-server/discovery/document_cache.h"

#include <iterator>

#include <absl/algorithm/container.h>

namespace pinnace::api_server {

std::string DocumentCache::FindOrBuild(absl::string_view key, absl::string_view fingerprint,
                                       absl::FunctionRef<std::string()> build) {
  const auto kept =
      absl::c_find_if(entries_, [key](const Entry& entry) { return entry.key == key; });
  if (kept != entries_.end() && kept->fingerprint == fingerprint) {
    entries_.splice(entries_.begin(), entries_, kept);
    return kept->text;
  }
  if (kept != entries_.end()) Drop(kept);

  std::string text = build();
  if (text.size() > max_bytes_) return text;
  while (bytes_ + text.size() > max_bytes_) Drop(std::prev(entries_.end()));
  entries_.push_front({std::string(key), std::string(fingerprint), text});
  bytes_ += text.size();
  return text;
}

void DocumentCache::Drop(std::list<Entry>::const_iterator entry) {
  bytes_ -= entry->text.size();
  entries_.erase(entry);
}

}  // namespace pinnace::api_server
