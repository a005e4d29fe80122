#pragma once

#include <optional>
#include <vector>

#include <absl/time/time.h>
#include <absl/types/span.h>

#include "libs/object/object.h"
#include "libs/object/object_table.h"
#include "pinnace/v1/namespace.pb.h"

namespace pinnace::controller_manager {

struct NamespacePlan {
  std::vector<ObjectPtr> remove;
  // The new status, if it has changed.
  std::optional<v1::NamespaceStatus> status;
  // Whether nothing is left in the namespace, and its stored status says so.
  bool empty = false;
};

// Returns the next step for a namespace that is being deleted. `contents` has a table for each
// namespaced kind. Pods are deleted first, and other objects only when the pods are gone, so that
// no pod outlives what it depends on. When there is nothing to do but wait, the status says what
// remains.
NamespacePlan PlanNamespaceDeletion(const Object& ns, absl::Span<const ObjectTable* const> contents,
                                    absl::Time now);

}  // namespace pinnace::controller_manager
