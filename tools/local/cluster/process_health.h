#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/local/cluster/local_cluster.h"

namespace pinnace::local {

struct ProcessHealth {
  enum class State {
    kStopped,
    kServing,
    kPaused,      // A signal such as SIGSTOP has paused the process.
    kSilent,      // The process does not answer.
    kNotServing,  // The process answers, and says why it does not serve.
  };
  State state = State::kStopped;
  std::string problem;  // Why a running process does not serve.
};

// Asks each of a local cluster's processes whether it serves, all at once. This takes a few seconds
// if a process does not serve. The results are in the order of `processes`.
absl::StatusOr<std::vector<ProcessHealth>> CheckProcesses(
    const std::filesystem::path& folder, const std::vector<ProcessState>& processes);

}  // namespace pinnace::local
