#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Until a Job's outcome is settled, it has the pods that job_scaling.h calls for. A pod that it
// removes for that reason does not count as failed.
//
// The outcome is declared at once, and then active pods are deleted. The Job is Complete or Failed
// only when all its pods have ended and been counted. After its time to live, it is deleted.
WorkloadPlan PlanJob(const WorkloadView& view);

// Whether the Job adopts and releases pods: it has not finished, and is not managed elsewhere.
bool JobClaimsPods(const Object& job);

}  // namespace pinnace::controller_manager
