#pragma once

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
  bool restarts = false;  // Whether restartPolicy is Always.
  // A message for each annotation that could not be read, and so counts as absent.
  std::vector<std::string> complaints;
};

Script ScriptOf(const v1::Pod& pod);

}  // namespace pinnace::kubelet_agent
