#pragma once

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/nodes/cold_start.h"
#include "services/controller-manager/nodes/node_monitor.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Speaks for nodes whose agents cannot: marks a silent node's conditions Unknown and its pods not
// ready, and keeps every node's taints in line with its conditions. A heartbeat is a change to the
// node's Lease, or to the heartbeat time of its Ready condition.
//
// It never marks anything ready: a returning agent does that. Evictions are the TaintEvictor's.
class NodeController {
 public:
  // `startup_grace` is the longest wait for a node after a cold start: see ColdStart.
  NodeController(ControllerContext context, absl::Duration startup_grace);

 private:
  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnConnected();
  void OnLeaseRenewed(const Object& lease);
  void OnSilenceReported(const std::string& node, const absl::Status& status);
  EvictionPolicy PolicyFor(const Object& node);
  Step ReconcileNode(const ObjectKey& key);
  Step ReconcilePod(const ObjectKey& key);

  const ControllerContext context_;
  EventRecorder events_;
  WorkQueue nodes_;
  WorkQueue pods_;
  NodeMonitor monitor_;
  ColdStart cold_start_;
  const absl::Duration startup_grace_;
  std::string cluster_id_;  // Empty until the first connection. A restore changes it.
  absl::flat_hash_set<std::string> announced_;  // The awaited nodes that have had their event.
  bool storage_was_full_ = false;
};

}  // namespace pinnace::controller_manager
