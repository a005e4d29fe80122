#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"

// The standard service grpc.health.v1.Health, which needs no credentials.
namespace pinnace {

class Server;

// Adds the health service to `server`. A request may name one of `services`, or nothing.
//
// `is_serving` and `find_problem` are called in a task on `core`, so a process whose core is stuck
// does not pass for healthy. A health response has no room for a cause, so while `find_problem`
// returns an error, Check fails with that error.
void AddHealthService(Server& server, Executor& core, std::function<bool()> is_serving,
                      const std::vector<std::string>& services = {},
                      std::function<absl::Status()> find_problem = absl::OkStatus);

// Asks the process at HOST:PORT for its health once, and blocks until it answers. `ca` is in PEM. A
// refused connection is Unavailable at once.
absl::Status CheckHealth(const std::string& address, const std::string& ca,
                         absl::Duration timeout = absl::Seconds(2));

}  // namespace pinnace
