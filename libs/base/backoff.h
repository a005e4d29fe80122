#pragma once

#include <algorithm>
#include <cstdint>

#include <absl/time/time.h>

namespace pinnace {

// Delays that double up to a ceiling.
//
//   Backoff{absl::Seconds(1), absl::Seconds(10)}.After(n)  // 1s, 2s, 4s, 8s, 10s for n = 1 to 5.
struct Backoff {
  absl::Duration first;
  absl::Duration longest;

  // Returns the wait after this many failures in a row, which is zero if there were none.
  absl::Duration After(int failures) const {
    if (failures <= 0) return absl::ZeroDuration();
    constexpr int kMaxDoublings = 40;  // This keeps the factor from overflowing.
    const int doublings = std::min(failures - 1, kMaxDoublings);
    return std::min(longest, first * (int64_t{1} << doublings));
  }
};

}  // namespace pinnace
