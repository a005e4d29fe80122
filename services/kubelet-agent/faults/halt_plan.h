#pragma once

#include <string>
#include <vector>

#include "services/kubelet-agent/faults/pod_cgroups.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace {

// What is to become of the processes of all pods.
enum class Halt { kFreeze, kKill };

// What the runtime and the kernel show, from about one moment.
struct HaltListing {
  cri::ListPodSandboxResponse sandboxes;
  cri::ListContainersResponse containers;
  CgroupsById cgroups;
};

// The ids of containers and sandboxes. The halt is complete when both lists are empty.
struct HaltPlan {
  std::vector<std::string> to_halt;  // Each of these has a cgroup in the listing.
  // The runtime says that these run, but they have no process to be seen. As a rule they have just
  // exited. If the runtime goes on saying so, nothing shows that they are halted.
  std::vector<std::string> to_await;
};

// Only what belongs to a pod is touched. Sandboxes are killed as well, so that each pod starts
// afresh, as after a reboot. They are not frozen, as nothing runs in them.
HaltPlan PlanHalt(Halt halt, const HaltListing& listing);

}  // namespace pinnace
