#pragma once

#include <optional>

#include <absl/time/time.h>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/simulated/script.h"

namespace pinnace::kubelet_agent {

// The reason that a container's status gives for a run that was lost in a stop of its node.
inline constexpr char kLostWithNodeReason[] = "Unknown";

// Where a simulated pod is in its life, as it follows its Script.
struct Progress {
  enum class State {
    kCreating,
    kRunning,
    kBackingOff,
    kRebooting,  // Its node has booted since it last ran, and it is to run again.
    kEnded,
  };
  struct Exit {
    absl::Time started;
    absl::Time finished;
    int code = 0;
    bool with_node = false;  // The run was lost in a stop of its node.
  };

  State state = State::kCreating;
  absl::Time since;  // When the pod entered `state`.
  int restarts = 0;
  std::optional<Exit> last_exit;
  // When the init containers last ran.
  absl::Time initialized;
  int init_restarts = 0;  // How often a reboot has made them run again.

  // Reads a pod's progress back from its stored status, which has times to the second.
  static Progress FromStatus(const v1::PodStatus& status, absl::Time now);
  // Like FromStatus(), for a pod whose node last booted at `booted`. A run from before then is
  // lost, and `restart` says whether another follows. A back-off is forgotten, and a start-delay
  // begins anew.
  //
  // Nothing starts within a second of a boot. So a status, though its times are whole seconds,
  // shows whether the pod has been through that boot, and no boot costs it two restarts.
  static Progress AfterBoot(const v1::PodStatus& status, absl::Time booted, bool restart,
                            absl::Time now);

  // Returns when the script next changes the state, which may be the infinite future.
  absl::Time NextChange(const Script& script) const;
  // Makes each change that is due by `now`.
  void Advance(const Script& script, absl::Time now);
  // Ends the pod as SIGTERM would.
  void Terminate(absl::Time now);
  // Ends the current run as SIGKILL would. `restart` says whether another follows.
  void Crash(bool restart, absl::Time now);

  // Returns the back-off between the last exit and the next run.
  absl::Duration RestartDelay() const;
};

}  // namespace pinnace::kubelet_agent
