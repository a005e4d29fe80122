#pragma once

#include <cstddef>
#include <list>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

namespace pinnace::api_server {

// Keeps the text of the documents that were used last, up to a total size. Not thread-safe.
//
//   cache.FindOrBuild("openapi/v3/apis/apps/v1", fingerprint, [&] { return Describe(apps); });
class DocumentCache {
 public:
  explicit DocumentCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  // Returns the text kept under `key` if it has this fingerprint. Otherwise `build` makes the text
  // that takes its place. A text that is larger than the whole cache is not kept.
  std::string FindOrBuild(absl::string_view key, absl::string_view fingerprint,
                          absl::FunctionRef<std::string()> build);

 private:
  struct Entry {
    std::string key;
    std::string fingerprint;
    std::string text;
  };

  void Drop(std::list<Entry>::const_iterator entry);

  const size_t max_bytes_;
  std::list<Entry> entries_;  // The one that was used last comes first.
  size_t bytes_ = 0;          // The size of all the texts.
};

}  // namespace pinnace::api_server
