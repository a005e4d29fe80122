#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/types/span.h>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "pinnace/v1/placement.pb.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Returns how long the pod may stay on a node with these NoExecute taints. The duration is zero if
// there is a taint that the pod does not tolerate. Otherwise each taint counts with the first
// toleration that matches it, and the shortest tolerationSeconds decides. If none has a limit, the
// duration is infinite.
absl::Duration ToleratedFor(const Object& pod, absl::Span<const v1::Taint> taints);

// Deletes the pods on a node with a NoExecute taint once their tolerationSeconds have passed, after
// giving them the DisruptionTarget condition.
//
// A pod's time runs from when this process first sees it under such a taint, not from the taint's
// timeAdded, which has whole seconds and another machine's clock. It starts again whenever the
// connection to the api-server returns, since the node had no way to report back meanwhile.
class TaintEvictor {
 public:
  explicit TaintEvictor(ControllerContext context);

 private:
  // The time that one pod has left on its tainted node.
  struct Countdown {
    absl::Time started;
    absl::Duration length = absl::InfiniteDuration();
    bool over = false;
    Timer timer;
  };

  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void RestartCountdowns();
  Step Reconcile(const ObjectKey& key);
  // Starts the pod's countdown or changes its length, and returns whether it is over.
  bool CountDown(const ObjectKey& key, absl::Duration length);
  Step Evict(const ObjectPtr& pod);
  Step CancelEviction(const Object& pod);

  const ControllerContext context_;
  EventRecorder events_;
  WorkQueue queue_;
  Metrics::Counter count_eviction_;
  // The NoExecute taints of the nodes that have any.
  absl::flat_hash_map<std::string, std::vector<v1::Taint>> taints_by_node_;
  absl::btree_map<ObjectKey, Countdown> countdowns_;
};

}  // namespace pinnace::controller_manager
