#pragma once

#include <optional>
#include <string>

#include "services/kubelet-agent/runtimes/cri/pod_context.h"
#include "services/kubelet-agent/runtimes/cri/pod_plan.h"

namespace pinnace::kubelet_agent {

// Carries out one StartAction: pulls the image, creates the container and starts it. It keeps
// trying until a container has been created. A failure after that counts as a run that exited.
class ContainerStarter {
 public:
  ContainerStarter(const PodContext& context, StartAction action, Sandbox sandbox);

  const StartAction& action() const { return action_; }
  // Why the container has not started yet, if something has gone wrong.
  const std::optional<v1::ContainerStateWaiting>& waiting_reason() const { return waiting_reason_; }
  // Whether the runtime is doing something that the PLEG does not show yet. The starter must not be
  // destroyed while that is so.
  bool committed() const { return committed_; }
  bool finished() const { return finished_; }

 private:
  // The steps, in order.
  void GetImage();
  void Configure(cri::Image image);
  void Create(cri::ContainerConfig config);
  void Start(const std::string& id);
  void Finish();

  void SetWaiting(std::string reason, std::string message);
  // Reports the error, and runs `next` after a back-off.
  void Fail(std::string reason, const absl::Status& error, Task next);

  const PodContext& context_;
  const StartAction action_;
  const Sandbox sandbox_;
  std::optional<v1::ContainerStateWaiting> waiting_reason_;
  bool committed_ = false;
  bool finished_ = false;
  int failures_ = 0;
  Handle pull_;
  Handle step_;  // The pending call, relist or back-off.
};

}  // namespace pinnace::kubelet_agent
