#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Plans one sync of a Deployment.
//
// A Deployment has a ReplicaSet for each template that it has had, and changes its pods only by
// scaling those. The new ReplicaSet has the present template and the highest revision, and is
// created when a rollout needs it. So to roll back is only to restore an earlier template.
//
// A sync does the first of these that applies:
//
//   1. A Deployment that is being deleted scales nothing, and reports its status.
//   2. A Deployment that is not paused carries out a rollback that was asked for (rollback.h).
//   3. If the Deployment is paused or spec.replicas has changed, its ReplicaSets are scaled to that
//      number, and the rollout does not advance.
//   4. RollingUpdate takes one step within maxSurge and maxUnavailable (rollout.h).
//   5. Recreate scales the old ReplicaSets to zero, and creates or scales up the new one only when
//      every old pod has gone or ended.
//
// Once a rollout is complete, and while it is paused, empty old ReplicaSets beyond
// revisionHistoryLimit are deleted.
WorkloadPlan PlanDeployment(const WorkloadView& view);

}  // namespace pinnace::controller_manager
