#pragma once

#include <vector>

#include "services/controller-manager/jobs/job_tally.h"

// A Job that is running keeps as many pods active as its parallelism and its remaining completions
// allow, and none while it is suspended. A work queue, which has no `completions`, neither starts
// nor stops a pod after its first success.
namespace pinnace::controller_manager {

// Returns the active pods that the Job must delete. In an Indexed Job, these always include the
// pods that have no valid index, and all but one of the pods that share an index. Beyond that, the
// pods that have made the most progress are kept.
std::vector<const JobPod*> SurplusPodsOf(const v1::JobSpec& spec, const JobTally& tally);

// Creates the pods that are missing, the lowest indexes first, once the back-off of job_backoff.h
// is over. While one index backs off, no higher index takes its place.
void PlanMissingPods(const WorkloadView& view, const v1::Job& job, const JobTally& tally,
                     const FailureStreak& streak, WorkloadPlan& plan);

}  // namespace pinnace::controller_manager
