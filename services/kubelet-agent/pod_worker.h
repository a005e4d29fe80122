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

// Takes each pod that is bound to one of the agent's nodes through its life: admits it, hands it
// to the runtime, reports its status, and confirms its deletion once it has stopped.
//
// A pod with a startTime has been admitted, perhaps by this agent's former self, and is never
// judged again.
class PodWorker {
 public:
  PodWorker(Environment env, Informer& informer, Writer& writer, EventRecorder& events,
            Runtime& runtime);

  std::optional<BoundPods> ListBoundPods() const;

 private:
  struct HostedNode {
    PodAdmitter admitter;
    std::string ip;
  };

  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void EnqueuePodsOf(absl::string_view node);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  Step Reconcile(const ObjectKey& key);
  Step RejectPod(const Object& object, const v1::Pod& pod, const Rejection& rejection);
  Step SyncPod(const Object& object, const v1::Pod& pod, RunningPod& running);
  RunningPod& StartPod(const ObjectKey& key, const v1::Pod& pod);
  void ForgetPod(const Object& pod);

  Environment env_;
  Informer& informer_;
  EventRecorder& events_;
  Runtime& runtime_;
  WorkQueue queue_;
  absl::flat_hash_map<std::string, HostedNode> nodes_;
  // The pods that are admitted and have not ended. Each holds a reservation in its node's ledger.
  absl::flat_hash_map<ObjectKey, std::unique_ptr<RunningPod>> running_;
  Handle running_gauge_ =
      env_.metrics.NewGauge({"running_pods", "Pods that are admitted and have not ended."},
                            [this] { return running_.size(); });
};

}  // namespace pinnace::kubelet_agent
