#pragma once

#include <string>

#include <absl/container/flat_hash_set.h>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/nodes/cold_start.h"
#include "services/controller-manager/nodes/node_monitor.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Marks a silent node's conditions Unknown and its pods not ready, and keeps every node's taints in
// line with its conditions. A node is silent if it has sent no heartbeat for a whole grace. A
// heartbeat is a change to the node's Lease, or to the heartbeat time of its Ready condition.
//
// This controller never marks anything ready, as a returning agent does that. It evicts nothing
// either: the TaintEvictor does.
class NodeController {
 public:
  // `startup_grace` is the longest wait for a node after a cold start: see ColdStart.
  NodeController(ControllerContext context, absl::Duration startup_grace);

 private:
  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnLeaseChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnConnectionChanged();
  void OnConnected();
  void OnNoLongerAwaited(const std::string& node);
  void OnLeaseRenewed(const Object& lease);
  void OnSilenceReported(const std::string& node, const absl::Status& status);
  EvictionPolicy PolicyFor(const Object& node);
  Step ReconcileNode(const ObjectKey& key);
  Step ReconcilePod(const ObjectKey& key);

  const ControllerContext context_;
  EventRecorder events_;
  WorkQueue node_queue_;
  WorkQueue pod_queue_;
  NodeMonitor monitor_;
  ColdStart cold_start_;
  const absl::Duration startup_grace_;
  std::string cluster_id_;  // Empty until the first connection. A restore changes it.
  // The awaited nodes for which the event NodeAwaited has been recorded.
  absl::flat_hash_set<std::string> reported_as_awaited_;
  // Whether the api-server has refused a write for lack of room since the last Lease was renewed.
  bool storage_was_full_ = false;
};

}  // namespace pinnace::controller_manager
