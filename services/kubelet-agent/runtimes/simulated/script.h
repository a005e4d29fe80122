#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "pinnace/v1/pod.pb.h"

namespace pinnace::kubelet_agent {

// What a simulated pod does, as its annotations say. All its containers act alike.
//
//   pinnace.dev/start-delay: 5s   it is Pending for this long first
//   pinnace.dev/run-for: 1m       it exits after this long; with restartPolicy Always it is then
//                                 restarted, with the kubelet's back-off
//   pinnace.dev/exit-code: "1"    how it exits
//   pinnace.dev/ready: "false"    it is not Ready for as long as this is there
//
// Without run-for, a pod that restarts Always runs for ever, and any other ends at once.
struct Script {
  absl::Duration start_delay;
  absl::Duration run_for;  // May be infinite.
  int exit_code = 0;
  bool ready = true;
  bool restarts = false;
  // For each annotation that could not be read, and so counts as absent.
  std::vector<std::string> complaints;
};

Script ScriptOf(const v1::Pod& pod);

// The reason that a container's status gives for a run that was lost in a stop of its node.
inline constexpr char kLostWithNodeReason[] = "Unknown";

// Where a simulated pod is in its life.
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
  absl::Time since;
  int restarts = 0;
  std::optional<Exit> last_exit;
  // When the init containers last ran, and how often a reboot has made them run again.
  absl::Time initialized;
  int init_restarts = 0;

  // Reads it back from a stored status, which has times to the second.
  static Progress FromStatus(const v1::PodStatus& status, absl::Time now);
  // The same, for a pod whose node last booted at `booted`. A run from before then is lost, and
  // `restart` says whether another follows. A back-off is forgotten, and a start-delay begins anew.
  //
  // Nothing starts within a second of a boot. So a status, though its times are whole seconds,
  // shows whether the pod has been through that boot, and no boot costs it two restarts.
  static Progress AfterBoot(const v1::PodStatus& status, absl::Time booted, bool restart,
                            absl::Time now);

  // When the script next moves it on; perhaps never.
  absl::Time NextChange(const Script& script) const;
  // Makes each change that is due by `now`.
  void Advance(const Script& script, absl::Time now);
  // Ends it as SIGTERM would.
  void Terminate(absl::Time now);

  // Ends this run as SIGKILL would.
  void Crash(bool restart, absl::Time now);

  absl::Duration RestartDelay() const;
};

}  // namespace pinnace::kubelet_agent
