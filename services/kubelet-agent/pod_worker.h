#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "libs/client/event_recorder.h"
#include "libs/client/informer.h"
#include "libs/client/work_queue.h"
#include "services/kubelet-agent/admission.h"
#include "services/kubelet-agent/runtime.h"

namespace pinnace::kubelet_agent {

// Takes each pod that is bound to one of the agent's nodes through its life, as the kubelet's pod
// workers do: admits it, hands it to the runtime, reports its status, and confirms its deletion
// once it has stopped.
//
// A pod with a startTime has been admitted, perhaps before the agent restarted, and does not go
// through admission again.
class PodWorker {
 public:
  PodWorker(Environment env, Informer& informer, Writer& writer, EventRecorder& events,
            Runtime& runtime);

  // Returns nothing while the agent's watch is down.
  std::optional<BoundPods> ListBoundPods() const;

 private:
  struct HostedNode {
    PodAdmitter admitter;
    std::string ip;  // The node's InternalIP, which is its pods' hostIP.
  };

  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void EnqueuePodsOf(absl::string_view node);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  Step Reconcile(const ObjectKey& key);
  Step RejectPod(const Object& object, const v1::Pod& pod, const Rejection& rejection);
  // Brings the runtime in line with an admitted pod, and the pod's status in line with the runtime.
  Step SyncPod(const Object& object, const v1::Pod& pod, RunningPod& running);
  RunningPod& StartPod(const ObjectKey& key, const v1::Pod& pod);
  void ForgetPod(const Object& pod);

  Environment env_;
  Informer& informer_;
  EventRecorder& events_;
  Runtime& runtime_;
  WorkQueue queue_;
  absl::flat_hash_map<std::string, HostedNode> nodes_;  // By name.
  // The pods that are admitted and have not ended. Each holds a reservation on its node.
  absl::flat_hash_map<ObjectKey, std::unique_ptr<RunningPod>> running_;
  Handle running_gauge_ =
      env_.metrics.NewGauge({"running_pods", "Pods that are admitted and have not ended."},
                            [this] { return running_.size(); });
};

}  // namespace pinnace::kubelet_agent
