#pragma once

#include "services/scheduler/index/node_loads.h"
#include "services/scheduler/index/requests.h"
#include "services/scheduler/rules/options.h"

// Scores from 0 to 100, by how full a node would be with the pod on it. Both leave out a resource
// that the node lacks, and an extended one that the pod does not request.
namespace pinnace::scheduler {

// The weighted mean, over the resources, of the share that would be free (LeastAllocated) or used
// (MostAllocated), or of the shape's value at the share used. That last leaves out a value of 0.
int FitScore(const FitOptions& options, const Requests& requests, const NodeLoad& load);

// 100, less the standard deviation of the shares used.
int BalanceScore(const ScoredResources& resources, const Requests& requests, const NodeLoad& load);

}  // namespace pinnace::scheduler
