#pragma once

#include <algorithm>

#include <absl/time/time.h>

namespace pinnace {

// Delays that double up to a ceiling.
//
//   Backoff{absl::Seconds(1), absl::Seconds(10)}.After(n)  // 1s, 2s, 4s, 8s, 10s for n = 1 to 5.
struct Backoff {
  absl::Duration first;
  absl::Duration longest;

  // The wait after this many failures in a row; none after none.
  absl::Duration After(int failures) const {
    if (failures <= 0) return absl::ZeroDuration();
    return std::min(longest, first * (int64_t{1} << std::min(failures - 1, 40)));
  }
};

}  // namespace pinnace
