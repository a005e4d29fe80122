#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace {

// Checks the parts of a Scale that do not reach the object that it scales.
void ValidateScale(const v1::Scale& scale, FieldErrors& errors);

}  // namespace pinnace
