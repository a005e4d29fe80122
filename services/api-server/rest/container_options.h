#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "pinnace/v1/agent.pb.h"
#include "services/api-server/https/message.h"
#include "services/api-server/rest/route.h"
#include "services/api-server/streams/command_session.h"

// The options of a pod's log, exec, attach and portforward.
namespace pinnace::api_server::rest {

absl::StatusOr<v1::LogsRequest> ReadLogOptions(const Route& route, const HttpFields& query,
                                               absl::Time now);

struct CommandOptions {
  v1::ExecStart start;
  streams::CommandStreams streams;
};
absl::StatusOr<CommandOptions> ReadCommandOptions(const Route& route, const HttpFields& query);

// ?ports=80,443, for a client that has channels and so cannot name a port later.
absl::StatusOr<std::vector<uint16_t>> ReadPortsOption(const HttpFields& query);

}  // namespace pinnace::api_server::rest
