#pragma once

#include "libs/catalog/kind_version.h"

// The subresources that many kinds have.
namespace pinnace {

SubresourceRow StatusSubresource();
// A kind that has this subresource also needs a row in libs/views/scale.cc.
SubresourceRow ScaleSubresource();

}  // namespace pinnace
