#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "libs/object/object.h"

namespace pinnace::controller_manager {

// The uids in owner references, by the group and the kind that the references state. When a
// definition changes, this leads to the dependents that it may affect. References to built-in kinds
// are left out, since what they mean never changes.
class OwnersByKind {
 public:
  void AddOwnersOf(const Object& dependent);
  void RemoveOwnersOf(const Object& dependent);

  // Returns, in order, the uids in the references to any version of a custom kind.
  std::vector<std::string> UidsOf(const Kind& kind) const;

 private:
  // For each "Widget.example.com", how many references have each uid. No inner map is empty.
  absl::flat_hash_map<std::string, absl::btree_map<std::string, int>> references_;
};

}  // namespace pinnace::controller_manager
