#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "libs/base/clock.h"
#include "libs/base/executor.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// Keeps the logs of running containers from filling the disk. Every two seconds, a file that has
// reached 10 MiB is set aside and the runtime is asked to begin another. Five files are kept.
class LogRotator {
 public:
  LogRotator(Executor& executor, const Clock& clock, Cri& cri);

 private:
  // The log of one running container.
  struct Watched {
    std::filesystem::path log;  // Empty until the runtime has reported it.
    bool reopening = false;     // Whether a ReopenContainerLog call is under way.
    Handle call;
  };

  void ScheduleRound();
  void CheckAll(const cri::ListContainersResponse& listed);
  void FindLog(const std::string& id, Watched& container);
  void RotateIfFull(const std::string& id, Watched& container);

  Executor& executor_;
  const Clock& clock_;
  Cri& cri_;
  std::map<std::string, Watched> running_;  // By container id. Pending replies refer to the values.
  Handle round_;
};

}  // namespace pinnace::kubelet_agent
