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
  struct Event {
    std::string reason;
    std::string message;
    bool warning = true;
    ObjectPtr pod;  // The pod that the event is about, or null if it is about the budget.
  };

  v1::PodDisruptionBudgetStatus status;
  std::vector<Event> events;
  std::optional<absl::Duration> again_after;
};

// Computes a PodDisruptionBudget's status from the pods that it selects.
//
// A number in minAvailable is measured against those pods. A percentage, or any maxUnavailable, is
// measured against ExpectedScale(), the replicas that the pods' controllers want, so that a missing
// pod counts as unavailable. Pods with no controller then add nothing to the expected number. A
// controller that has no replica count, such as a Job, stops all evictions, and the rest of the
// status stays as it was.
//
// A pod that status.disruptedPods lists is about to be deleted, so for two minutes it does not
// count as healthy.
BudgetPlan PlanBudget(const Object& budget, const ObjectTable& pods, const CacheView& cache,
                      absl::Time now);

}  // namespace pinnace::controller_manager
