#pragma once

#include <set>

#include "libs/base/event_loop.h"
#include "libs/base/ip_address.h"
#include "libs/faults/faults.h"
#include "services/kubelet-agent/faults/container_halter.h"
#include "services/kubelet-agent/faults/pod_cgroups.h"
#include "services/kubelet-agent/runtimes/cri/cri_runtime.h"

namespace pinnace::kubelet_agent {

// Does to a real node what its fault says.
//
//   fault       the pods' network   the containers
//   PARTITION   cut                 run
//   PAUSE       whole               frozen
//   STOP        cut                 killed, and none is started
//
// The effects are kept by the kernel, and so outlast the agent. A new agent cannot know what its
// former self has done, so it holds the runtime until it has first enacted something.
class FaultApplier {
 public:
  struct Options {
    Ipv4Range own_pods;
    std::set<int> control_ports;  // Those of the agent and the api-servers.
  };

  FaultApplier(EventLoop& loop, Cri& cri, CriRuntime& runtime, Options options);

  // As FaultFollower::Apply.
  void Apply(v1::Fault::Type fault, OnApplied done);

 private:
  void SetCut(bool cut, OnApplied done);
  void SetContainers(v1::Fault::Type fault, OnApplied done);
  absl::Status LetContainersRun();

  EventLoop& loop_;
  CriRuntime& runtime_;
  const Options options_;
  const PodCgroups cgroups_;
  ContainerHalter halter_;
  // While these two hold, there is nothing to undo.
  bool known_to_be_uncut_ = false;
  bool known_to_run_ = false;
  bool has_halted_ = false;  // Whether this agent has ever frozen or killed the containers.
  Handle nft_;
};

}  // namespace pinnace::kubelet_agent
