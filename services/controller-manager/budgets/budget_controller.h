#pragma once

#include <map>
#include <set>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "libs/object/object_table.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/selector_index.h"

namespace pinnace::controller_manager {

// Keeps each PodDisruptionBudget's status up to date, as PlanBudget() says.
//
// An eviction changes the budget in the same commit as the pod. So a status that was computed
// before the eviction conflicts, and cannot give the disruption back.
class BudgetController {
 public:
  explicit BudgetController(ControllerContext context);

 private:
  void OnBudgetChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnWorkloadChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnCustomObjectChanged(const ObjectPtr& before, const ObjectPtr& after);
  Step Reconcile(const ObjectKey& key);

  const ControllerContext context_;
  EventRecorder events_;
  WorkQueue queue_;
  SelectorIndex selectors_;
  // The pods that each budget selects. Every budget has an entry.
  std::map<ObjectKey, ObjectTable> selected_pods_;
  // The budgets that, at their last sync, selected a pod whose controller is not of a built-in
  // kind.
  std::set<ObjectKey> with_custom_controllers_;
};

}  // namespace pinnace::controller_manager
