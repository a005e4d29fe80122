#pragma once

#include <optional>
#include <string>

#include "services/controller-manager/jobs/job_tally.h"

namespace pinnace::controller_manager {

struct JobOutcome {
  bool success = false;
  std::string reason;
  std::string message;
};

// Returns how the Job ends, or nothing if that is still open. An outcome that the status has
// declared already stands. Otherwise the first of these that applies decides: a FailJob rule,
// backoffLimit, the deadline, failed indexes, the successPolicy, and enough completions.
std::optional<JobOutcome> OutcomeOf(const v1::Job& job, const JobTally& tally, absl::Time now);

// Returns when activeDeadlineSeconds runs out. That is the infinite future if the Job has no
// deadline, has not started, or is suspended.
absl::Time DeadlineOf(const v1::Job& job);

}  // namespace pinnace::controller_manager
