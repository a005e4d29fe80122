#pragma once

#include <cstddef>

#include "libs/text/json.h"

namespace pinnace {

// How big a JSON value is, for the limits on what a patch may cost.
struct Extent {
  size_t values = 0;  // Itself and everything in it.
  size_t bytes = 0;   // Roughly, as text.
  size_t depth = 0;   // Zero for a scalar.
};

Extent ExtentOf(const Json& value);

}  // namespace pinnace
