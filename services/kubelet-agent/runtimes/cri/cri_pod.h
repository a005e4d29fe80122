#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "services/kubelet-agent/runtimes/cri/container_lifecycle.h"
#include "services/kubelet-agent/runtimes/cri/container_starter.h"
#include "services/kubelet-agent/runtimes/cri/runtime_cleaner.h"

namespace pinnace::kubelet_agent {

// One pod on a real node. It gathers what PlanPod() needs and carries out the plan, as SyncPod does
// in the kubelet's runtime manager. It goes by the last version of the pod that it was given, so
// containers are probed and restarted while the api-server is away.
//
// Destroying it leaves the pod's containers as they are.
class CriPod final : public RunningPod {
 public:
  CriPod(const NodeContext& node, PodSetupManager& setups, const v1::Pod& pod, PodListener listener,
         Task on_dropped);
  ~CriPod() override;

  std::optional<PodState> Sync(const v1::Pod& pod) override;
  void Stop(absl::Duration grace) override;

  // Schedules a sync, which replaces any that is scheduled.
  void SyncSoon();
  // Gives up the starts of containers that have not yet reached the runtime.
  void AbandonStarts();
  // Stops the containers without ending the pod, as the node is shutting down.
  void ShutDown();
  // Whether the runtime may be creating a sandbox or a container that the PLEG does not show yet.
  bool IsCreating() const;

 private:
  void SyncPod();
  // Brings `lifecycles_` in line with what the runtime has, and fills `notes_`.
  void UpdateNotes(const RuntimePod& runtime_pod);
  void StartContainers(const PodPlan& plan, const PodAssessment& assessment);
  void StopContainers(const PodPlan& plan);
  void CleanUp(const PodPlan& plan, const RuntimePod& runtime_pod);
  void RecordBackOffEvents(const PodAssessment& assessment);
  void SetUpVolumes();
  void CreateSandbox(uint32_t attempt);
  void OnSandboxCreated();
  void OnSandboxFailed(const absl::Status& error);

  v1::Pod pod_;
  const std::unique_ptr<PodSetup> setup_;
  PodListener agent_;           // Reaches the pod worker.
  PodListener parts_listener_;  // Is given to the starters, lifecycles and probes.
  const PodContext context_;
  Task on_dropped_;

  PodNotes notes_;
  std::optional<PodState> state_;       // Absent while the next sync may change it.
  std::optional<absl::Time> deadline_;  // The end of the grace period, once Stop() has been called.
  // Whether PodSetup::Prepare() has succeeded. Nothing is started before that.
  bool volumes_ready_ = false;
  // True from the request for a sandbox until it fails or the PLEG shows the sandbox.
  bool creating_sandbox_ = false;
  // True during the back-off after a sandbox has failed to start.
  bool sandbox_paused_ = false;
  int volume_failures_ = 0;
  int sandbox_failures_ = 0;
  // By container name, the id of the last run for which a back-off event was recorded.
  std::map<std::string, std::string> announced_;

  std::map<std::string, ContainerStarter> starters_;      // By container name.
  std::map<std::string, ContainerLifecycle> lifecycles_;  // By container id.
  RuntimeCleaner cleaner_;
  Handle volume_step_;
  Handle sandbox_step_;
  Timer next_sync_;
};

}  // namespace pinnace::kubelet_agent
