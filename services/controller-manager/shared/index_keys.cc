#include "services/controller-manager/shared/index_keys.h"

#include <limits>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace::controller_manager {

std::string IndexKeyOfLabel(absl::string_view ns, absl::string_view key, absl::string_view value) {
  return absl::StrCat(ns, "/", key, "=", value);
}

std::vector<std::string> IndexKeysOfLabels(absl::string_view ns, const Labels& labels) {
  std::vector<std::string> keys = {std::string(ns)};
  for (const auto& [key, value] : labels) keys.push_back(IndexKeyOfLabel(ns, key, value));
  return keys;
}

std::vector<std::string> IndexKeysOfSelector(
    absl::string_view ns, const Selector& selector,
    absl::FunctionRef<size_t(absl::string_view index_key)> count_entries) {
  std::vector<std::string> best_keys = {std::string(ns)};
  size_t fewest_entries = std::numeric_limits<size_t>::max();
  for (const Requirement& requirement : selector.requirements()) {
    if (requirement.op != Requirement::Operator::kIn) continue;
    std::vector<std::string> keys;
    size_t entries = 0;
    for (const std::string& value : requirement.values) {
      keys.push_back(IndexKeyOfLabel(ns, requirement.key, value));
      entries += count_entries(keys.back());
    }
    if (entries < fewest_entries) {
      fewest_entries = entries;
      best_keys = std::move(keys);
    }
  }
  return best_keys;
}

}  // namespace pinnace::controller_manager
