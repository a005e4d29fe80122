#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "pinnace/v1/job.pb.h"

namespace pinnace {

// Validates a Job's podFailurePolicy, successPolicy, podReplacementPolicy and managedBy.
void ValidateJobPolicies(const v1::JobSpec& spec, FieldErrors& errors);

// Validates a list of indexes, which must all be below `completions`. Returns how many indexes the
// list has, or 0 if it is not valid.
int ValidateJobIndexes(absl::string_view text, int completions, const FieldPath& path,
                       FieldErrors& errors);

}  // namespace pinnace
