#pragma once

#include <absl/time/time.h>

#include "services/controller-manager/jobs/job_tally.h"
#include "services/controller-manager/workloads/failure_streak.h"

// After a failure, a Job waits 10 s before it creates another pod. The wait doubles, up to 10 min,
// with each failure since the last success. With backoffLimitPerIndex, each index waits for its own
// failures instead.
namespace pinnace::controller_manager {

// Returns the streak `before`, updated with the pods that have ended since. The tracking finalizer
// keeps such a pod until a plan has seen it. `before` is null at the controller's first sync of the
// Job, when every ended pod is new to it.
FailureStreak NextFailureStreak(const FailureStreak* before, const JobTally& tally);

// RetryTimeOfJob() and RetryTimeOfIndex() return the earliest time at which the next pod may be
// created.
absl::Time RetryTimeOfJob(const FailureStreak& streak);
absl::Time RetryTimeOfIndex(const JobPod& last_failed);

}  // namespace pinnace::controller_manager
