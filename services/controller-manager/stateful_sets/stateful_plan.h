#pragma once

#include "services/controller-manager/workloads/plan.h"

namespace pinnace {

// Three passes. Under OrderedReady each stops the plan at the first pod that it changes or must
// wait for; under Parallel only the last does.
//
//   1. Up the ordinals, a missing pod is made, with its claims, and one that has ended is deleted.
//   2. Down from the highest, pods beyond spec.replicas are deleted.
//   3. Down to the partition, one pod of an older revision is deleted, if all above it are
//   available.
//
// A pod is made again only when its namesake is gone from the api-server. So a pod on a dead node
// is not replaced until someone says that it has stopped.
WorkloadPlan PlanStatefulSet(const WorkloadView& view);

// A pod must have one of the set's names.
bool StatefulSetMayAdopt(const Object& set, const Object& orphan);

}  // namespace pinnace
