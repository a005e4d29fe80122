#pragma once

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/nodes/node_monitor.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace {

// Speaks for nodes whose agents cannot: marks a silent node's conditions Unknown and its pods not
// ready, and keeps every node's taints in line with its conditions. A heartbeat is a change to the
// node's Lease, or to the heartbeat time of its Ready condition.
//
// It never marks anything ready: a returning agent does that. Evictions are the TaintEvictor's.
class NodeController {
 public:
  explicit NodeController(ControllerContext context);

 private:
  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnLeaseRenewed(absl::string_view node);
  void OnSilenceReported(const std::string& node, const absl::Status& status);
  Step ReconcileNode(const ObjectKey& key);
  Step ReconcilePod(const ObjectKey& key);

  const ControllerContext context_;
  EventRecorder events_;
  WorkQueue nodes_;
  WorkQueue pods_;
  NodeMonitor monitor_;
  bool storage_was_full_ = false;
};

}  // namespace pinnace
