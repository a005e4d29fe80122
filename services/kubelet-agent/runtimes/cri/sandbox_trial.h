#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libs/base/environment.h"
#include "services/kubelet-agent/health_tracker.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// Finds out whether the node can start a sandbox, by starting one that asks for nothing special and
// removing it again. A pod's sandbox may fail for the pod's own reasons, such as a bad sysctl, so
// its failure is only a reason to make a trial. A trial that fails is repeated until one passes.
//
// A node that has no pod address left passes, since it is full and not broken.
class SandboxTrial {
 public:
  // `cgroup_parent` is read at each trial.
  SandboxTrial(Environment env, Cri& cri, const std::string& cgroup_parent, Task on_change);

  const std::optional<absl::Status>& health() const { return health_.health(); }

  // Makes a trial, unless one is under way or has passed in the last ten seconds.
  void Request();

 private:
  // The sandboxes of earlier trials that could not be removed.
  struct Leftovers {
    std::set<uint32_t> attempts;
    absl::Status error;  // Why the last removal failed.
  };
  using OnCleared = void (SandboxTrial::*)();

  void Begin();
  void RunSandbox();
  void FinishCheck(absl::Status result);
  // Lets a further trial be requested after ten seconds.
  void Rest();

  // Removes the sandboxes of trials, those of an earlier agent included, and fills `leftovers_`.
  void Clear(OnCleared then);
  void RemoveNext(OnCleared then);

  Environment env_;
  Cri& cri_;
  const std::string& cgroup_parent_;
  Task on_change_;

  HealthTracker health_;
  // True from Request() until ten seconds after a trial has passed.
  bool busy_ = false;
  int failures_ = 0;
  std::vector<cri::PodSandbox> to_remove_;
  Leftovers leftovers_;
  Handle step_;  // The pending call or pause.
};

}  // namespace pinnace::kubelet_agent
