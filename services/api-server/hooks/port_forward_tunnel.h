#pragma once

#include "libs/http/client.h"
#include "services/api-server/hooks/service_resolver.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// Returns a tunnel whose connections are port-forwards by the agent of the pod's node. TLS runs
// inside the tunnel, so the agent can neither read a call nor answer for the webhook.
http::Tunnel PortForwardTunnel(AgentRelay& relay, const PodPort& pod);

}  // namespace pinnace::api_server
