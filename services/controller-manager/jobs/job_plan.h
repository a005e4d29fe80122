#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace {

// Until a Job's outcome is settled, it keeps as many pods active as its parallelism and its
// remaining completions allow, and none while it is suspended. After failures it waits 10 s,
// doubling to 10 min for each since the last success. A pod that it removes itself does not count
// as failed.
//
// The outcome is declared at once, and active pods are deleted. The Job is Complete or Failed only
// when all its pods have ended and been counted. After its time to live, it is deleted.
WorkloadPlan PlanJob(const WorkloadView& view);

}  // namespace pinnace
