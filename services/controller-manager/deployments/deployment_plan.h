#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// A Deployment has a ReplicaSet for each version of its template, and only ever scales them. The
// new one, which has its present template, is made if need be and has the highest revision: so to
// roll back is only to restore an earlier template. The annotation
// `deprecated.deployment.rollback.to` asks the plan to do that.
//
// A change of spec.replicas comes before any step of a rollout, and is all that a paused Deployment
// does. Recreate makes the new ReplicaSet only when every old pod has gone or ended. Once a rollout
// is complete, empty ReplicaSets beyond revisionHistoryLimit are deleted.
WorkloadPlan PlanDeployment(const WorkloadView& view);

}  // namespace pinnace::controller_manager
