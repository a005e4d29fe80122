#include "libs/kinds/core/data_validation.h"

#include <absl/algorithm/container.h>

#include "libs/checks/checks.h"

namespace pinnace {

size_t ValidateDataKeys(const StringMap& data, const FieldPath& path, FieldErrors& errors) {
  size_t bytes = 0;
  for (const auto* entry : SortedEntries(data)) {
    ValidateText(entry->first, CheckDataKey, path.Key(entry->first), errors);
    bytes += entry->second.size();
  }
  return bytes;
}

bool SameData(const StringMap& a, const StringMap& b) {
  return a.size() == b.size() && absl::c_all_of(a, [&b](const auto& entry) {
           return b.contains(entry.first) && b.at(entry.first) == entry.second;
         });
}

void ValidateImmutableData(bool unchanged, absl::string_view field, FieldErrors& errors) {
  if (unchanged) return;
  errors.Forbidden(FieldPath(field),
                   "field is immutable when `immutable` is set; delete the object and create it "
                   "again");
}

}  // namespace pinnace
