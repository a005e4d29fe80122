#pragma once

#include <cstdint>
#include <limits>

namespace pinnace {

// Returns a + b, or the largest int64_t if the sum overflows.
inline int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<int64_t>::max() : sum;
}

}  // namespace pinnace
