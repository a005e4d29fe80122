#pragma once

#include <absl/status/statusor.h>

#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/terminal.h"

namespace pinnace::cli {

// Runs one command in a container, joined to this process's standard streams. Returns the status
// with which this process should exit. `terminal` is null unless the command is to have one.
absl::StatusOr<int> RunExecSession(local::Connection& cluster, const v1::ExecStart& start,
                                   Terminal* terminal);

}  // namespace pinnace::cli
