#pragma once

#include <cstddef>

#include "libs/text/json.h"

namespace pinnace {

// How big a JSON value is, for the limits on what a patch may cost.
struct Extent {
  size_t values = 0;  // The value itself and every value inside it.
  size_t bytes = 0;   // The rough length of the value as text.
  size_t depth = 0;   // How deep the value nests, which is zero for a scalar.
};

Extent ExtentOf(const Json& value);

}  // namespace pinnace
