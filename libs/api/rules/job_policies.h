#pragma once

#include "libs/api/field_errors.h"
#include "pinnace/v1/job.pb.h"

namespace pinnace {

// A Job's podFailurePolicy, successPolicy, podReplacementPolicy and managedBy.
void ValidateJobPolicies(const v1::JobSpec& spec, FieldErrors& errors);

}  // namespace pinnace
