#pragma once

#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include "libs/base/executor.h"
#include "services/api-server/faults/fault_control.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// Waits until the agent of each real node has carried out its fault or its heal. An agent that
// cannot be reached is tried again for 20 seconds, because a stop makes the agent restart. Then
// runs `done` with OK, or with an error that names each node that did not confirm, and why.
//
// Call it on `executor`, where `done` runs too.
void ConfirmFaults(AgentRelay& relay, Executor& executor, std::vector<RealNodeFault> nodes,
                   absl::AnyInvocable<void(absl::Status)> done);

}  // namespace pinnace::api_server
