#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_map.h>

#include "libs/client/event_recorder.h"
#include "libs/client/informer.h"
#include "libs/client/work_queue.h"
#include "pinnace/v1/node.pb.h"
#include "services/kubelet-agent/runtime.h"

namespace pinnace::kubelet_agent {

// Registers the agent's nodes, and keeps their status in line with what the runtime reports.
//
// The labels and taints in `nodes` are used only to register: after that they belong to the users.
// So does a node's capacity, unless the runtime measures it. As with the kubelet, a node that is
// deleted stays deleted until its agent restarts.
class NodeStatusUpdater {
 public:
  NodeStatusUpdater(Environment env, Informer& informer, Writer& writer, EventRecorder& events,
                    Runtime& runtime, const std::vector<v1::Node>& nodes);

  // Asks the runtime to describe each node again, and updates the status of those that changed.
  void OnRuntimeChanged();
  void Stop() { stopped_ = true; }

 private:
  struct HostedNode {
    ObjectPtr described;      // The Node as the agent would register it.
    bool registered = false;  // Whether the Node has ever been seen in the cluster.
    absl::Status announced;   // The health that the node's last event reported.
  };

  Step Reconcile(const ObjectKey& key);
  Step Register(v1::Node node, const absl::Status& health);
  Step UpdateStatus(const Object& stored, const v1::NodeStatus& own, const absl::Status& health);
  void AnnounceReboot(const Object& before, const Object& after);

  Environment env_;
  Informer& informer_;
  EventRecorder& events_;
  Runtime& runtime_;
  WorkQueue queue_;
  absl::btree_map<std::string, HostedNode> nodes_;  // By name.
  bool stopped_ = false;
};

}  // namespace pinnace::kubelet_agent
