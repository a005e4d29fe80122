#include "services/api-server/admission/warnings/names_by_label.h"

#include <cstdint>

#include <absl/strings/str_cat.h>

namespace pinnace::api_server {
namespace {

std::string LabelIndexKey(absl::string_view ns, Labels::Label label) {
  const auto& [key, value] = label;
  return absl::StrCat(ns, " ", key, "=", value);
}

}  // namespace

void NamesByLabel::Set(absl::string_view ns, Labels::Label label, absl::string_view name,
                       bool present) {
  const auto entry = names_.try_emplace(LabelIndexKey(ns, label)).first;
  Names& names = entry->second;
  if (present) {
    names.emplace(name);
  } else {
    names.erase(name);
  }
  if (names.empty()) names_.erase(entry);
}

void NamesByLabel::Collect(absl::string_view ns, Labels::Label label, Names& found) const {
  const auto entry = names_.find(LabelIndexKey(ns, label));
  if (entry != names_.end()) found.insert(entry->second.begin(), entry->second.end());
}

void NamesByLabel::Collect(absl::string_view ns, const Requirement& requirement,
                           Names& found) const {
  for (const std::string& value : requirement.values) Collect(ns, {requirement.key, value}, found);
}

const Requirement* NamesByLabel::Narrowest(absl::string_view ns, const Selector& selector) const {
  const Requirement* narrowest = nullptr;
  size_t fewest = SIZE_MAX;
  for (const Requirement& requirement : selector.requirements()) {
    if (requirement.op != Requirement::Operator::kIn) continue;
    size_t count = 0;
    for (const std::string& value : requirement.values) {
      const auto entry = names_.find(LabelIndexKey(ns, {requirement.key, value}));
      if (entry != names_.end()) count += entry->second.size();
    }
    if (count < fewest) {
      fewest = count;
      narrowest = &requirement;
    }
  }
  return narrowest;
}

}  // namespace pinnace::api_server
