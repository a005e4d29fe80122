#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "services/kubelet-agent/runtimes/cri/container_lifecycle.h"
#include "services/kubelet-agent/runtimes/cri/container_starter.h"
#include "services/kubelet-agent/runtimes/cri/runtime_cleaner.h"

namespace pinnace::kubelet_agent {

// One pod on a real node: the shell that gathers what pod_plan.h needs, and does what it says. It
// goes by the last version of the pod that it was given, so containers are probed and restarted
// while the api-server is away.
//
// Dropping it leaves the pod's containers as they are.
class CriPod final : public RunningPod {
 public:
  CriPod(const NodeContext& node, PodSetupManager& setups, const v1::Pod& pod, PodListener listener,
         Task on_dropped);
  ~CriPod() override;

  std::optional<PodState> Sync(const v1::Pod& pod) override;
  void Stop(absl::Duration grace) override;

  void SyncSoon();
  // Gives up the starts of containers that have not yet reached the runtime.
  void AbandonStarts();
  // Stops the containers without ending the pod, as the node is shutting down.
  void ShutDown();
  // Whether the runtime may be making something that the inventory does not show yet.
  bool IsCreating() const;

 private:
  void SyncPod();
  void UpdateNotes(const RuntimePod& runtime_pod);
  void StartContainers(const PodPlan& plan, const PodAssessment& assessment);
  void StopContainers(const PodPlan& plan);
  void CleanUp(const PodPlan& plan, const RuntimePod& runtime_pod);
  void RecordBackOffEvents(const PodAssessment& assessment);
  void SetUpVolumes();
  void CreateSandbox(uint32_t attempt);

  v1::Pod pod_;
  const std::unique_ptr<PodSetup> setup_;
  PodListener agent_;
  PodListener parts_listener_;
  const PodContext context_;
  Task on_dropped_;

  PodNotes notes_;
  std::optional<PodState> state_;  // Absent while the next plan may change it.
  std::optional<absl::Time> deadline_;
  bool volumes_ready_ = false;
  bool creating_sandbox_ = false;
  bool sandbox_paused_ = false;  // After a failure.
  int volume_failures_ = 0;
  int sandbox_failures_ = 0;
  std::map<std::string, std::string> announced_;  // By name, the run whose back-off has its event.

  std::map<std::string, ContainerStarter> starters_;      // By name.
  std::map<std::string, ContainerLifecycle> lifecycles_;  // By id.
  RuntimeCleaner cleaner_;
  Handle volume_step_;
  Handle sandbox_step_;
  Timer next_sync_;
};

}  // namespace pinnace::kubelet_agent
