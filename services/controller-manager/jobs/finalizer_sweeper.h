#pragma once

#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Removes the tracking finalizer from pods that no Job will count: theirs is gone, going or
// finished, or has let them go. The pods of any other controller are left to it.
class JobFinalizerSweeper {
 public:
  explicit JobFinalizerSweeper(ControllerContext context);

 private:
  bool IsStillCounted(const Object& pod) const;

  const ControllerContext context_;
  WorkQueue queue_;
};

}  // namespace pinnace::controller_manager
