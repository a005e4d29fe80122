#pragma once

#include <absl/status/status.h>

#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// Returns OK if the runtime reports both RuntimeReady and NetworkReady as true. As in the kubelet,
// a condition that is not reported is not met.
absl::Status CheckRuntimeConditions(const cri::RuntimeStatus& status);

}  // namespace pinnace::kubelet_agent
