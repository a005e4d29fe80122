#pragma once

#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/time/time.h>

#include "libs/api/budgets.h"
#include "libs/api/object_table.h"

namespace pinnace {

// A budget's status, given the pods that it selects.
//
// A number in minAvailable is measured against those pods. Anything else is measured against the
// replicas that their controllers want, so that a pod that is missing counts as unavailable. Pods
// with no controller then add nothing, and a controller that has no replicas, such as a Job, stops
// all eviction.
v1::PodDisruptionBudgetStatus StatusOfBudget(
    const Object& budget, const ObjectTable& pods,
    absl::FunctionRef<const ObjectTable&(const Kind&)> cache, absl::Time now);

}  // namespace pinnace
