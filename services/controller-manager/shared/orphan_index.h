#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "services/controller-manager/shared/object_groups.h"

namespace pinnace::controller_manager {

// Finds the orphans that a selector matches, without trying them all. An orphan is a pod, a
// ReplicaSet or a ControllerRevision that has no controller and is not being deleted.
class OrphanIndex {
 public:
  // Add() and Remove() ignore an object that is not an orphan.
  void Add(const ObjectPtr& object);
  void Remove(const ObjectPtr& object);

  std::vector<ObjectPtr> Matching(const Kind& kind, absl::string_view ns,
                                  const Selector& selector) const;

 private:
  ObjectGroups by_index_key_;  // The keys are those of index_keys.h.
};

}  // namespace pinnace::controller_manager
