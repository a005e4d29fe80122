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

// How the Job ends, if that is settled. What its status has declared stands. Otherwise the first of
// these decides: a FailJob rule, backoffLimit, the deadline, failed indexes, the successPolicy, and
// enough completions.
std::optional<JobOutcome> OutcomeOf(const v1::Job& job, const JobTally& tally, absl::Time now);

// When activeDeadlineSeconds runs out. It does not run while the Job is suspended.
absl::Time DeadlineOf(const v1::Job& job);

}  // namespace pinnace::controller_manager
