#pragma once

#include "libs/catalog/kind_version.h"

// The subresources that many kinds have.
namespace pinnace {

// Returns the row of `status`. A write to it changes the status and the metadata, and never the
// spec. A write to the object itself then never changes the status.
SubresourceRow StatusSubresource();

// Returns the row of `scale`, whose body is a Scale for every kind. A kind that has this
// subresource also needs a row in libs/views/scale.cc.
SubresourceRow ScaleSubresource();

}  // namespace pinnace
