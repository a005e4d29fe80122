#include "libs/object/labels.h"

#include <algorithm>
#include <functional>

#include <absl/algorithm/container.h>

namespace pinnace {

Labels::Labels(std::vector<Label> labels) : labels_(std::move(labels)) {
  if (!absl::c_is_sorted(labels_)) absl::c_sort(labels_);
}

Labels::Labels(const StringMap& labels) {
  labels_.reserve(labels.size());
  for (const auto& [key, value] : labels) labels_.emplace_back(key, value);
  absl::c_sort(labels_);
}

std::optional<absl::string_view> Labels::Find(absl::string_view key) const {
  const auto found = std::ranges::lower_bound(labels_, key, std::less<>(), &Label::first);
  if (found == labels_.end() || found->first != key) return std::nullopt;
  return found->second;
}

}  // namespace pinnace
