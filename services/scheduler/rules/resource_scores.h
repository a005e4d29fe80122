#pragma once

#include "services/scheduler/index/node_loads.h"
#include "services/scheduler/index/requests.h"
#include "services/scheduler/rules/options.h"

// Scores from 0 to 100, by how full a node would be with the pod on it. Both scores leave out a
// resource that the node lacks, and an extended resource that the pod does not request.
namespace pinnace::scheduler {

// Returns a weighted mean over the resources: of the share that would be free (LeastAllocated), of
// the share that would be used (MostAllocated), or of the shape's value at the share used
// (RequestedToCapacityRatio). RequestedToCapacityRatio leaves out a resource for which the shape's
// value is 0.
int FitScore(const FitOptions& options, const Requests& requests, const NodeLoad& load);

// Returns 100 * (1 - the standard deviation of the fractions used), one fraction for each resource.
int BalanceScore(const ScoredResources& resources, const Requests& requests, const NodeLoad& load);

}  // namespace pinnace::scheduler
