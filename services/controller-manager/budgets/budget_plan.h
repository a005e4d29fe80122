#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "libs/object/object_table.h"
#include "libs/views/budgets.h"
#include "services/controller-manager/shared/cache_view.h"

namespace pinnace::controller_manager {

struct BudgetPlan {
  // An event.
  struct Event {
    std::string reason;
    std::string message;
    bool warning = true;
    ObjectPtr pod;  // What it is about, or null for the budget.
  };

  v1::PodDisruptionBudgetStatus status;
  std::vector<Event> events;
  std::optional<absl::Duration> again_after;
};

// A budget's status, given the pods that it selects.
//
// A number in minAvailable is measured against those pods. Anything else is measured against the
// replicas that their controllers want, so that a pod that is missing counts as unavailable. Pods
// with no controller then add nothing. A controller that has no replicas, such as a Job, stops all
// eviction, and the rest of the status stays as it was.
//
// A pod that status.disruptedPods lists is expected to go, and for two minutes is not healthy.
BudgetPlan PlanBudget(const Object& budget, const ObjectTable& pods, const CacheView& cache,
                      absl::Time now);

}  // namespace pinnace::controller_manager
