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

// Registers the agent's nodes, and keeps their status saying what the runtime says.
//
// The labels and taints that a node is given here are only its first: after that they are the
// users'. So is its size, unless the runtime measures it. As with the kubelet, a node that is
// deleted stays deleted until its agent restarts.
class NodeStatusUpdater {
 public:
  NodeStatusUpdater(Environment env, Informer& informer, Writer& writer, EventRecorder& events,
                    Runtime& runtime, const std::vector<v1::Node>& nodes);

  void OnRuntimeChanged();
  void Stop() { stopped_ = true; }

 private:
  struct HostedNode {
    ObjectPtr described;
    bool registered = false;
    absl::Status announced;  // The health that the node's last event told of.
  };

  Step Reconcile(const ObjectKey& key);
  void AnnounceReboot(const Object& before, const Object& after);

  Environment env_;
  Informer& informer_;
  EventRecorder& events_;
  Runtime& runtime_;
  WorkQueue queue_;
  absl::btree_map<std::string, HostedNode> nodes_;
  bool stopped_ = false;
};

}  // namespace pinnace::kubelet_agent
