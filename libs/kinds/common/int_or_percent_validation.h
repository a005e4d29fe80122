#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/meta.pb.h"

// Validation of a number of pods that may be given as a percentage.
namespace pinnace {

// Accepts a number that is not negative, or any percentage.
void ValidateCountOrPercent(const v1::IntOrString& amount, const FieldPath& path,
                            FieldErrors& errors);
// Accepts a number that is not negative, or a percentage of at most 100.
void ValidateCountOrPercentUpTo100(const v1::IntOrString& amount, const FieldPath& path,
                                   FieldErrors& errors);

}  // namespace pinnace
