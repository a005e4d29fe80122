#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/job.pb.h"

namespace pinnace {

// Validates what a Job's status promises its readers, whichever controller writes it: that it
// agrees with itself and with the spec, that its counts do not fall, and that an outcome is final.
// Most rules apply only when their own fields change, so that a status which a new spec has
// outdated can still be updated.
void ValidateJobStatus(const v1::Job& job, const v1::JobStatus& old, FieldErrors& errors);

}  // namespace pinnace
