#pragma once

#include "libs/base/clock.h"
#include "libs/base/executor.h"
#include "libs/base/metrics.h"
#include "libs/base/random.h"

namespace pinnace {

// A core's sources of time and randomness, and the destination of its metrics. An EventLoop
// supplies the real ones, and VirtualTime those of a test or a simulation. Pass an Environment by
// value.
struct Environment {
  Executor& executor;
  Clock& clock;
  Random& random;
  Metrics& metrics = Metrics::Dropped();
};

}  // namespace pinnace
