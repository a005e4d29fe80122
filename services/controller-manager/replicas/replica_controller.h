#pragma once

#include <vector>

#include <absl/types/span.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/replicas/replica_plan.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/owner_tracker.h"

namespace pinnace::controller_manager {

// Keeps each ReplicaSet, or each ReplicationController, at its number of pods, by carrying out
// PlanReplicas(). A set cannot overshoot, because it is not synced again until the cache shows what
// became of its last writes.
//
// Most of a cluster's pods belong to these sets. So, unlike WorkloadController, this controller
// does not list a set's pods at each sync, but keeps the set's OwnedPods up to date as they change.
class ReplicaController {
 public:
  ReplicaController(ControllerContext context, const Kind& kind);

 private:
  struct TrackedSet : TrackedOwner {
    ReplicaSpec spec;
    OwnedPods pods;
    // False while the selector is known to match no orphan, which spares each sync the search.
    bool may_have_orphans = true;
  };

  void OnSetChanged(const ObjectPtr& before, const ObjectPtr& after);
  void RebuildOwnedPods(TrackedSet& set);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);

  Step Sync(TrackedSet& set);
  ReplicaView ViewOf(TrackedSet& set);
  // Returns the pods of every set that has the same controller as `set`, including its own.
  std::vector<const OwnedPods*> RelatedPodsOf(const TrackedSet& set);
  Step CarryOut(TrackedSet& set, const ReplicaPlan& plan);
  void OnCreateResults(TrackedSet& set, absl::Span<const WriteResult> results);
  void OnDeleteResults(TrackedSet& set, absl::Span<const WriteResult> results);

  const ControllerContext context_;
  OwnerTracker<TrackedSet> sets_;
};

}  // namespace pinnace::controller_manager
