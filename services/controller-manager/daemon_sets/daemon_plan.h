#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Plans one sync of a DaemonSet.
//
// Each node that should run the template gets one pod. A pod that has ended is replaced. A pod is
// deleted if its node no longer lets it stay, or has an older pod of the set as well.
//
// When no node needs such a creation or deletion, a rolling update takes a step. An old pod that is
// not available is always replaced. Otherwise, without maxSurge, old pods are deleted while fewer
// than maxUnavailable nodes lack an available pod. With maxSurge, new pods are started beside the
// old ones on up to that many nodes, and each old pod goes when its successor is available. An old
// pod on a node that gets no new one goes once enough pods are available without it.
WorkloadPlan PlanDaemonSet(const WorkloadView& view);

}  // namespace pinnace::controller_manager
