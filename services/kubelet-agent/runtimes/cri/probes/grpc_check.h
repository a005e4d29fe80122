#pragma once

#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"

namespace pinnace::kubelet_agent {

// Asks grpc.health.v1.Health at HOST:PORT about `service`, over a new connection with no TLS.
// Anything but SERVING is an error, whose code is Unknown.
Handle CheckGrpcHealth(Executor& executor, const std::string& address, const std::string& service,
                       absl::Duration timeout, absl::AnyInvocable<void(absl::Status)> on_done);

}  // namespace pinnace::kubelet_agent
