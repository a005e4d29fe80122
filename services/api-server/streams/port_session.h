#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

#include "services/api-server/relay/agent_relay.h"
#include "services/api-server/streams/session.h"

namespace pinnace::api_server::streams {

// The most connections that one session carries at once.
inline constexpr size_t kMaxForwardedConnections = 1000;
// The most ports that a WebSocket client may forward. Each takes two of the 255 channels.
inline constexpr size_t kMaxChannelPorts = 127;

// Returns the port, or nothing unless `text` is a number from 1 to 65535.
std::optional<uint16_t> ParsePort(absl::string_view text);

// Returns the channels of a WebSocket client that has one connection to each of `ports`.
std::vector<WebSocketChannel> PortChannels(const std::vector<uint16_t>& ports);

// Opens an Agent.PortForward to this port of the pod.
using DialPort = absl::AnyInvocable<void(uint16_t, AgentRelay::OnOpen)>;

// Returns the session of a port-forward. For each connection the client opens a data and an error
// stream, with one request id. The streams have no flow control of their own, so a connection that
// is stuck holds up the others.
std::shared_ptr<Session> NewPortSession(Executor& executor, std::unique_ptr<Multiplex> client,
                                        DialPort dial);

}  // namespace pinnace::api_server::streams
