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
    kPaused,      // By a signal, such as SIGSTOP.
    kSilent,      // It does not answer.
    kNotServing,  // It answers, and says why it does not serve.
  };
  State state = State::kStopped;
  std::string problem;  // Why a process that lives does not serve.
};

// Asks each of a local cluster's processes whether it serves, all at once. It takes a few seconds
// only if one does not. The results are in the order of `processes`.
absl::StatusOr<std::vector<ProcessHealth>> CheckProcesses(
    const std::filesystem::path& folder, const std::vector<ProcessState>& processes);

}  // namespace pinnace::local
