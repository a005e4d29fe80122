#pragma once

#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// Deletes the pod, with the DisruptionTarget condition, if its PodDisruptionBudget allows that. The
// budget is charged in the same commit, so two evictions cannot both take its last disruption.
//
// If the pod's set wants it replaced first, the pod is only marked, and the answer is "try again".
// The set's controller then starts another, and evicts this one when that is available.
absl::StatusOr<WritePlan> PlanEvict(const WriteContext& context, const Write::Evict& evict);

}  // namespace pinnace::api_server
