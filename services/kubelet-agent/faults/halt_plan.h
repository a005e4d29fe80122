#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_set.h>

#include "services/kubelet-agent/faults/pod_cgroups.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// What is to become of the processes of all pods.
enum class Halt { kFreeze, kKill };

// What the agent, the runtime and the kernel show, read in that order at about the same moment.
struct HaltListing {
  absl::btree_set<std::string> starting_pods;  // The uids of pods with a start under way.
  cri::ListPodSandboxResponse sandboxes;
  cri::ListContainersResponse containers;
  CgroupsById cgroups;
};

// The containers and sandboxes, by id, that a halt has yet to deal with. The halt is complete when
// both lists are empty and no pod is starting.
struct HaltPlan {
  std::vector<std::string> to_halt;  // Each of these has a cgroup in the listing.
  // The ids that the runtime lists as running, but for which no process is found. Usually they have
  // just exited. If they stay in this list, the halt fails, as their cgroups may be elsewhere.
  std::vector<std::string> to_await;
};

// Returns what to freeze or kill next. Only what belongs to a pod is touched. Sandboxes are killed
// as well, so that each pod starts afresh, as after a reboot. They are not frozen, as nothing runs
// in them.
//
// A pod is left alone until its start has ended. The listing may not show all its containers yet,
// and a frozen container could block the shim that is to start another.
HaltPlan PlanHalt(Halt halt, const HaltListing& listing);

}  // namespace pinnace::kubelet_agent
