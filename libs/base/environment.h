#pragma once

#include "libs/base/clock.h"
#include "libs/base/executor.h"
#include "libs/base/metrics.h"
#include "libs/base/random.h"

namespace pinnace {

// All that a core knows of time and chance, and where its figures go. An EventLoop supplies the
// real ones, and VirtualTime those of a test or a simulation. Pass it by value.
struct Environment {
  Executor& executor;
  Clock& clock;
  Random& random;
  Metrics& metrics = Metrics::Dropped();
};

}  // namespace pinnace
