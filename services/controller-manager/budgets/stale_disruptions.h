#pragma once

#include <absl/time/time.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Whoever gives a pod the DisruptionTarget condition deletes it next. If that has not happened two
// minutes later, the condition becomes False, so that a Job's podFailurePolicy does not put a later
// failure down to it. A pod that has ended keeps it, and so does one that its own node is stopping.
Step PlanStaleDisruption(const Object& pod, absl::Time now);

// Carries out that plan for every pod.
class StaleDisruptionSweeper {
 public:
  explicit StaleDisruptionSweeper(ControllerContext context);

 private:
  WorkQueue queue_;
};

}  // namespace pinnace::controller_manager
