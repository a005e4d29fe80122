#pragma once

#include <optional>
#include <string>

#include "services/kubelet-agent/runtimes/cri/pod_context.h"
#include "services/kubelet-agent/runtimes/cri/pod_plan.h"

namespace pinnace::kubelet_agent {

// Carries out one order to start a container: gets the image, makes the container and starts it.
// It keeps trying until a container has been made. A failure after that is a run like any other.
class ContainerStarter {
 public:
  ContainerStarter(const PodContext& context, StartAction action, Sandbox sandbox);

  const StartAction& action() const { return action_; }
  const std::optional<v1::ContainerStateWaiting>& waiting_reason() const { return waiting_reason_; }
  // The runtime is doing something that the inventory does not show yet, so this must not be
  // dropped.
  bool committed() const { return committed_; }
  bool finished() const { return finished_; }

 private:
  void GetImage();
  void Configure(cri::Image image);
  void Create(cri::ContainerConfig config);
  void Start(const std::string& id);
  void Finish();
  void SetWaiting(std::string reason, std::string message);
  void Fail(std::string reason, const absl::Status& error, Task next);

  const PodContext& context_;
  const StartAction action_;
  const Sandbox sandbox_;
  std::optional<v1::ContainerStateWaiting> waiting_reason_;
  bool committed_ = false;
  bool finished_ = false;
  int failures_ = 0;
  Handle pull_;
  Handle step_;
};

}  // namespace pinnace::kubelet_agent
