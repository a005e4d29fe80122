#pragma once

#include <set>

#include "libs/base/event_loop.h"
#include "libs/base/ip_address.h"
#include "libs/faults/faults.h"
#include "services/kubelet-agent/faults/container_halter.h"
#include "services/kubelet-agent/faults/pod_cgroups.h"
#include "services/kubelet-agent/runtimes/cri/cri_runtime.h"

namespace pinnace::kubelet_agent {

// Applies a fault to a real node.
//
//   fault       the pods' network   the containers
//   PARTITION   cut                 run
//   PAUSE       whole               frozen
//   STOP        cut                 killed, and none is started
//
// The effects are kept by the kernel, and so outlast the agent. A new agent cannot know what the
// previous one has done, so it suspends the runtime until it has first applied a fault or kNoFault.
class FaultApplier {
 public:
  struct Options {
    Ipv4Range own_pods;
    std::set<int> control_ports;  // The ports of the agent and the api-servers.
  };

  FaultApplier(EventLoop& loop, Cri& cri, CriRuntime& runtime, Options options);

  // Brings the node from any state to that of `fault`. Only one call may be under way at a time.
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
  // Whether the partition rules are known to be absent, so that there are none to remove.
  bool known_to_be_uncut_ = false;
  // Whether the containers are known to be thawed, so that there are none to thaw.
  bool known_to_run_ = false;
  bool has_halted_ = false;  // Whether this agent has ever frozen or killed the containers.
  Handle nft_;               // The running `nft` command.
};

}  // namespace pinnace::kubelet_agent
