#pragma once

#include <optional>
#include <vector>

#include "libs/client/write.h"
#include "libs/object/object.h"

namespace pinnace::controller_manager {

// The next write for a PersistentVolumeClaim, given the bound pods that name it. It is tied for
// good to the node of the first, and is then Bound.
//
// A claim keeps the protection finalizer until it is deleted and no such pod exists. A pod that has
// ended still protects it.
std::optional<Write> PlanClaim(const Object& claim, const std::vector<ObjectPtr>& users);

}  // namespace pinnace::controller_manager
