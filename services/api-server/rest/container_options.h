#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "pinnace/v1/agent.pb.h"
#include "services/api-server/https/message.h"
#include "services/api-server/rest/route.h"
#include "services/api-server/streams/command_session.h"

// Reads the query options of a pod's log, exec, attach and portforward. Errors are API errors.
namespace pinnace::api_server::rest {

// Returns the request for the agent. ?sinceSeconds counts back from `now`.
absl::StatusOr<v1::LogsRequest> ReadLogOptions(const Route& route, const HttpFields& query,
                                               absl::Time now);

// The options of an exec or an attach.
struct CommandOptions {
  v1::ExecStart start;  // The first request to the agent.
  streams::CommandStreams streams;
};
absl::StatusOr<CommandOptions> ReadCommandOptions(const Route& route, const HttpFields& query);

// Reads ?ports=80,443. A client that uses WebSocket channels must name its ports there, because it
// cannot open streams later.
absl::StatusOr<std::vector<uint16_t>> ReadPortsOption(const HttpFields& query);

}  // namespace pinnace::api_server::rest
