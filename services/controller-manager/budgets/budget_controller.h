#pragma once

#include <map>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/selector_index.h"

namespace pinnace::controller_manager {

// Keeps each PodDisruptionBudget's status. An eviction changes the budget in the same commit as the
// pod, so a status that was worked out before it conflicts, and cannot give the disruption back.
class BudgetController {
 public:
  explicit BudgetController(ControllerContext context);

 private:
  void OnBudgetChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnOwnerChanged(const ObjectPtr& before, const ObjectPtr& after);
  Step Reconcile(const ObjectKey& key);

  const ControllerContext context_;
  EventRecorder events_;
  WorkQueue queue_;
  SelectorIndex selectors_;
  std::map<ObjectKey, ObjectTable> pods_;  // Those that each budget selects.
};

}  // namespace pinnace::controller_manager
