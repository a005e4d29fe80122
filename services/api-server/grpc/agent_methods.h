#pragma once

#include "libs/base/executor.h"
#include "libs/rpc/server.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// Serves pinnace.v1.Agent by relaying each call to a node's agent, on `executor`. A relayed call
// holds at most one message in each direction, so the slower end sets the pace.
void AddAgentMethods(Server& server, AgentRelay& relay, Executor& executor);

}  // namespace pinnace::api_server
