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
  std::optional<v1::NamespaceStatus> status;  // If it has changed.
  bool empty = false;                         // Nothing is left in it, and its status says so.
};

// The next step for a namespace that is being deleted; `contents` has a table for each namespaced
// kind. Pods go first, and the rest only when they are gone, so that no pod outlives what it
// depends on. When there is nothing to do but wait, the conditions say for what.
NamespacePlan PlanNamespaceDeletion(const Object& ns, absl::Span<const ObjectTable* const> contents,
                                    absl::Time now);

}  // namespace pinnace::controller_manager
