#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Each node that should run the template gets one pod. A pod that has ended is replaced, and one on
// a node that no longer lets it stay is deleted, as are all but the oldest of several.
//
// When every node is as it should be, a rolling update takes a step. An old pod that is not
// available is always replaced. Otherwise, without a surge, old pods are deleted while fewer than
// maxUnavailable nodes lack an available one. With a surge, new pods are started beside the old on
// up to maxSurge nodes, and each old one goes when its successor is available. An old pod on a node
// that gets no new one goes once enough pods are available without it.
WorkloadPlan PlanDaemonSet(const WorkloadView& view);

}  // namespace pinnace::controller_manager
