#pragma once

#include <optional>
#include <vector>

#include "libs/client/write.h"
#include "libs/object/object.h"

namespace pinnace::controller_manager {

// Returns the next write for a PersistentVolumeClaim, if it needs one. `users` are the bound pods
// that name the claim. The claim is assigned for good to the node of its first user, and is then
// Bound.
//
// A claim keeps the protection finalizer until it is deleted and has no users. A pod that has ended
// is still a user.
std::optional<Write> PlanClaim(const Object& claim, const std::vector<ObjectPtr>& users);

}  // namespace pinnace::controller_manager
