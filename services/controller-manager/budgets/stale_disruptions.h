#pragma once

#include <absl/time/time.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Withdraws a stale DisruptionTarget condition.
//
// Whoever gives a pod that condition deletes the pod next. If that has not happened two minutes
// later, the condition becomes False, so that a Job's podFailurePolicy does not take a later
// failure for a disruption. A pod that has ended keeps the condition, and so does a pod that its
// own node is stopping.
Step PlanStaleDisruption(const Object& pod, absl::Time now);

// Carries out PlanStaleDisruption() for every pod.
class StaleDisruptionSweeper {
 public:
  explicit StaleDisruptionSweeper(ControllerContext context);

 private:
  WorkQueue queue_;
};

}  // namespace pinnace::controller_manager
