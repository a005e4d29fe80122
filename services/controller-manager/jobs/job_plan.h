#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Plans one sync of a Job.
//
// Until its outcome is decided (job_outcome.h), a Job has the pods that job_scaling.h calls for. A
// pod that the Job deletes in order to scale down does not count as failed.
//
// The outcome is declared at once, as the condition SuccessCriteriaMet or FailureTarget, and then
// the active pods are deleted. The Job is Complete or Failed only when all its pods have ended and
// been counted. After its time to live, the Job is deleted.
WorkloadPlan PlanJob(const WorkloadView& view);

// Returns whether the Job adopts and releases pods: it has not finished, and is not managed
// elsewhere.
bool JobClaimsPods(const Object& job);

}  // namespace pinnace::controller_manager
