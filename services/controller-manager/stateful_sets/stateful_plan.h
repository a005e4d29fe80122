#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace::controller_manager {

// Plans one sync of a StatefulSet.
//
// Claims first get the owners that the retention policy asks for, so that no pod is deleted before
// its claims are ready for that. Three passes follow. Under OrderedReady, each pass ends the plan
// at the first pod that it changes or must wait for; under Parallel, only pass 3 does.
//
//   1. Up the ordinals, a missing pod gets its claims and is then made, one that has ended is
//      deleted, and an adopted one is labelled.
//   2. Down from the highest, the condemned pods, which are outside spec.replicas, are deleted.
//   3. Down to the partition, one pod of an older revision is deleted, if all above it are
//      available.
//
// A pod is created again only when the former pod of that name is gone from the api-server. So a
// pod on a dead node is not replaced until it is deleted by force, or its node is removed or marked
// out of service. A set that is being deleted only reports its status.
WorkloadPlan PlanStatefulSet(const WorkloadView& view);

// Returns false for a pod whose name is not the set's name and an ordinal.
bool StatefulSetMayControl(const Object& set, const Object& dependent);

}  // namespace pinnace::controller_manager
