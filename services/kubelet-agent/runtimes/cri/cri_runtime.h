#pragma once

#include <functional>
#include <memory>
#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include "services/kubelet-agent/runtimes/cri/machine.h"
#include "services/kubelet-agent/runtimes/cri/pod_context.h"
#include "services/kubelet-agent/runtimes/cri/probes/suspendable_prober.h"
#include "services/kubelet-agent/runtimes/cri/runtime_cleaner.h"
#include "services/kubelet-agent/runtimes/cri/runtime_monitor.h"

namespace pinnace::kubelet_agent {

class CriPod;

// Runs the pods of one node as real containers. It reads all that it needs to know from the
// container runtime, so the agent and containerd can each be restarted without disturbing a pod.
//
// A pod that has ended keeps its containers and logs until it is deleted. The containers of a pod
// that the cluster no longer has on this node are stopped, with two seconds' grace, and removed.
// That pod's files go too, if it is known to be deleted.
class CriRuntime final : public Runtime {
 public:
  struct Parts {
    Cri& cri;
    PodSetupManager& setups;
    ImagePuller& images;
    Prober& prober;
  };
  struct Options {
    v1::NodeStatus machine;  // The machine's capacity, nodeInfo and daemonEndpoints.
    KernelFeatures kernel;
    std::function<std::string()> find_address;
    KernelLogReader read_kernel_log;
  };

  CriRuntime(Environment env, Parts parts, Options options);

  void Attach(RuntimeListener listener) override;
  void NoteDeletion(const std::string& uid) override { setups_.NoteDeletion(uid); }
  void Describe(v1::Node& node) override;
  bool MeasuresCapacity() const override { return true; }
  std::optional<absl::Status> Health() const override;
  std::optional<std::string> WhyUnsupported(const v1::Pod& pod) const override;
  std::unique_ptr<RunningPod> Run(const v1::Pod& pod, PodListener listener) override;

  // Takes the health of the pod network, which is part of Health().
  void SetNetworkHealth(std::optional<absl::Status> health);

  // While the runtime is suspended, its pods begin no start, stop or probe, so that a fault can
  // freeze or kill their containers. After Resume() they carry on from what they then find.
  void Suspend();
  void Resume();
  // Returns the uids of the pods for which the runtime is creating something that it may not list
  // yet.
  absl::btree_set<std::string> StartingPods() const;

  // Stops every container within its pod's grace period, starts no more, and then runs `done`. No
  // pod ends this way, whatever its restart policy: the next agent runs its containers again.
  void ShutDown(Task done);

 private:
  void OnMonitorChanged();
  void OnListed(const absl::btree_set<std::string>& changed);
  void ContinueShutdown();
  // Stops what is left of pods that have ended, and removes what is left of pods that are gone.
  void CollectGarbage();
  // Stops the pod's containers and then its sandboxes. Removes them too if the pod is gone from the
  // cluster, and has not merely ended.
  void CleanUpPod(const RuntimePod& runtime_pod, bool pod_is_deleted);

  PodSetupManager& setups_;
  const v1::NodeStatus machine_;
  const KernelFeatures kernel_;
  RuntimeListener listener_;
  std::optional<absl::Status> network_health_;
  RuntimeMonitor monitor_;
  std::string known_cgroup_parent_;  // As of the last change in `monitor_`.
  SandboxTrial sandbox_trial_;
  Pleg pleg_;
  RuntimeCleaner cleaner_;
  SuspendableProber prober_;
  bool suspended_ = false;  // True from Suspend() until the relist that Resume() asks for.
  Handle resumption_;       // The relist that comes before a resumption.
  const NodeContext context_;
  bool listed_ = false;                         // Whether the first relist has ended.
  absl::btree_map<std::string, CriPod*> pods_;  // By uid. The pod worker owns them.
  Handle relist_;                               // The relist that follows a pod's destruction.

  Handle shutdown_relist_;
  bool shutting_down_ = false;  // Set after the relist that ShutDown() asks for.
  Task on_shut_down_;           // Null once it has run.
};

}  // namespace pinnace::kubelet_agent
