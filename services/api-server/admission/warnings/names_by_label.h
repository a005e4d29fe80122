#pragma once

#include <string>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/object/selector.h"

namespace pinnace::api_server {

// Names, each filed under labels within a namespace, so that a match need not try them all.
class NamesByLabel {
 public:
  using Names = absl::btree_set<std::string>;

  void Set(absl::string_view ns, Labels::Label label, absl::string_view name, bool filed) {
    const auto entry = names_.try_emplace(KeyOf(ns, label)).first;
    filed ? void(entry->second.emplace(name)) : void(entry->second.erase(name));
    if (entry->second.empty()) names_.erase(entry);
  }

  // Adds those that are filed there to `found`.
  void Collect(absl::string_view ns, Labels::Label label, Names& found) const {
    const auto entry = names_.find(KeyOf(ns, label));
    if (entry != names_.end()) found.insert(entry->second.begin(), entry->second.end());
  }
  void Collect(absl::string_view ns, const Requirement& in, Names& found) const {
    for (const std::string& value : in.values) Collect(ns, {in.key, value}, found);
  }

  // Of the selector's In requirements, the one under whose labels the fewest are filed, or null.
  const Requirement* Narrowest(absl::string_view ns, const Selector& selector) const {
    const Requirement* narrowest = nullptr;
    size_t fewest = SIZE_MAX;
    for (const Requirement& each : selector.requirements()) {
      if (each.op != Requirement::Operator::kIn) continue;
      size_t count = 0;
      for (const std::string& value : each.values) {
        const auto entry = names_.find(KeyOf(ns, {each.key, value}));
        if (entry != names_.end()) count += entry->second.size();
      }
      if (count < std::exchange(fewest, std::min(fewest, count))) narrowest = &each;
    }
    return narrowest;
  }

 private:
  static std::string KeyOf(absl::string_view ns, Labels::Label label) {
    return absl::StrCat(ns, " ", label.first, "=", label.second);
  }

  absl::flat_hash_map<std::string, Names> names_;
};

}  // namespace pinnace::api_server
