#pragma once

#include <cstdint>
#include <optional>

#include <absl/types/span.h>

#include "libs/object/object.h"
#include "services/controller-manager/deployments/replica_sets.h"
#include "services/controller-manager/workloads/plan.h"

// The rollback that the annotation `deprecated.deployment.rollback.to` asks for.
namespace pinnace::controller_manager {

// Returns the revision that the Deployment is asked to roll back to, if any. Revision 0 stands for
// the one before the present.
std::optional<int64_t> RollbackRevisionOf(const Object& deployment);

// Adds the write that gives the Deployment the template and the user's annotations of its
// ReplicaSet of that revision. The write removes the request even if it cannot be met, and an event
// says what happened.
void PlanRollback(const Object& deployment, absl::Span<const OwnedReplicaSet> sets,
                  int64_t revision, WorkloadPlan& plan);

}  // namespace pinnace::controller_manager
