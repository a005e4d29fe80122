#pragma once

#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Removes the tracking finalizer from the pods that no Job will count: a pod whose Job is gone, is
// being deleted or has finished, and a pod that has no controller. A pod whose controller is not a
// Job is left to that controller.
class JobFinalizerSweeper {
 public:
  explicit JobFinalizerSweeper(ControllerContext context);

 private:
  void OnJobChanged(const ObjectPtr& before, const ObjectPtr& after);
  Step Reconcile(const ObjectKey& key);
  bool IsStillCounted(const Object& pod) const;

  const ControllerContext context_;
  WorkQueue queue_;
};

}  // namespace pinnace::controller_manager
