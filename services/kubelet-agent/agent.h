#pragma once

#include <vector>

#include "libs/client/event_recorder.h"
#include "libs/client/informer.h"
#include "libs/client/trimmed_client.h"
#include "libs/client/writer.h"
#include "pinnace/v1/node.pb.h"
#include "services/kubelet-agent/heartbeat.h"
#include "services/kubelet-agent/node_status_updater.h"
#include "services/kubelet-agent/pod_worker.h"
#include "services/kubelet-agent/runtime.h"

namespace pinnace::kubelet_agent {

// The kubelet-agent's core: hosts one or more nodes, and runs their pods on `runtime`. It starts on
// construction.
//
// Unlike a controller, the agent needs no epoch to fence its writes. Each one names the revision or
// the uid that it is meant for, so a write that lands late changes nothing.
class Agent {
 public:
  // There must be at least one node, and each needs only a name.
  Agent(Environment env, Client& client, Runtime& runtime, const std::vector<v1::Node>& nodes);

  // Stops renewing the nodes' Leases and updating their status, as they are shutting down.
  // Reporting them NotReady instead would evict pods at once, even when the whole cluster is
  // stopping.
  void StopReporting();

 private:
  TrimmedClient trimmed_;
  Informer informer_;
  Writer writer_;
  EventRecorder events_;
  NodeStatusUpdater node_status_updater_;
  Heartbeat heartbeat_;
  PodWorker pod_worker_;
};

}  // namespace pinnace::kubelet_agent
