#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace {

// Validates the labels and annotations of a Scale. They are not copied to the object that is
// scaled, so that object's own validation does not see them.
void ValidateScale(const v1::Scale& scale, FieldErrors& errors);

}  // namespace pinnace
