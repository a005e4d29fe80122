#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/meta.pb.h"

// Checks of a number of pods that may be given as a percentage.
namespace pinnace {

void ValidateCountOrPercent(const v1::IntOrString& amount, const FieldPath& path,
                            FieldErrors& errors);
// The same, and a percentage is at most 100.
void ValidateShareOfPods(const v1::IntOrString& amount, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
