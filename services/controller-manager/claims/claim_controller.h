#pragma once

#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/object_groups.h"

namespace pinnace::controller_manager {

// Carries out PlanClaim() for each PersistentVolumeClaim.
class ClaimController {
 public:
  explicit ClaimController(ControllerContext context);

 private:
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  Step Reconcile(const ObjectKey& key);

  const ControllerContext context_;
  WorkQueue queue_;
  ObjectGroups users_;  // The bound pods that name each claim, by the claim's key.
};

}  // namespace pinnace::controller_manager
