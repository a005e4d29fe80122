#pragma once

#include <absl/time/time.h>

namespace pinnace {

// The time to write into objects. It can jump, so wait with Executor::RunAfter instead.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual absl::Time Now() const = 0;
};

}  // namespace pinnace
