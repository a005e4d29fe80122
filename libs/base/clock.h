#pragma once

#include <absl/time/time.h>

namespace pinnace {

// The wall clock, whose time is written into objects. It can jump, so measure a wait with
// Executor::RunAfter() instead.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual absl::Time Now() const = 0;
};

}  // namespace pinnace
