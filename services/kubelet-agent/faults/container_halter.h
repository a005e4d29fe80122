#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/container/btree_set.h>

#include "libs/base/environment.h"
#include "services/kubelet-agent/faults/halt_plan.h"
#include "services/kubelet-agent/faults/pod_cgroups.h"
#include "services/kubelet-agent/network/reconciler.h"

namespace pinnace::kubelet_agent {

// Freezes or kills the containers of all of a node's pods. It lists them and does what PlanHalt()
// says, until a listing shows nothing left to do.
//
// Under cgroup v1 a freeze can stall for good: a thread in execve() waits for the other threads of
// its process to die, and those are frozen. So a container that is slow to freeze is thawed for one
// round and frozen again. The wait before that doubles each time, as a freeze may also be waiting
// for a slow disk.
class ContainerHalter {
 public:
  // Returns the uids of the pods that have a start under way. The caller must keep further starts
  // from beginning during a halt.
  using FindStartingPods = std::function<absl::btree_set<std::string>()>;

  ContainerHalter(Environment env, Cri& cri, const PodCgroups& cgroups,
                  FindStartingPods find_starting_pods);

  // Runs `done` once the halt is complete, or with an error after ten seconds. Only one halt may be
  // under way at a time.
  void Begin(Halt halt, OnApplied done);

 private:
  // The steps of each round, in order.
  void ListSandboxes();
  void ListContainers();
  void Act();
  absl::Status FreezeEach(const std::vector<std::string>& ids);
  absl::Status KillEach(const std::vector<std::string>& ids);
  // Begins another round after a pause, or fails with `obstacle` if the time is up.
  void TryAgain(absl::string_view obstacle);
  void Finish(const absl::Status& outcome);

  Environment env_;
  Cri& cri_;
  const PodCgroups& cgroups_;
  const FindStartingPods find_starting_pods_;

  // The halt that is under way.
  Halt halt_ = Halt::kFreeze;
  OnApplied done_;
  absl::Time deadline_;
  HaltListing listing_;
  unsigned rounds_of_freezing_ = 0;
  Handle step_;  // The pending call to the runtime, or the pause between two rounds.
};

}  // namespace pinnace::kubelet_agent
