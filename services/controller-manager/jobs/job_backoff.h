#pragma once

#include <absl/time/time.h>

#include "services/controller-manager/jobs/job_tally.h"
#include "services/controller-manager/workloads/failure_streak.h"

// After a failure a Job waits 10 s before it makes another pod, doubling to 10 min for each failure
// since its last success. With backoffLimitPerIndex each index waits for its own failures instead.
namespace pinnace::controller_manager {

// Adds the pods that have ended since `before` was worked out. Their finalizer keeps them until a
// plan has seen them. `before` is null at the controller's first look, when all pods are news.
FailureStreak NextFailureStreak(const FailureStreak* before, const JobTally& tally);

absl::Time RetryTimeOfJob(const FailureStreak& streak);
absl::Time RetryTimeOfIndex(const JobPod& last_failed);

}  // namespace pinnace::controller_manager
