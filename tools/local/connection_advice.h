#pragma once

#include <filesystem>

#include <absl/status/status.h>

#include "libs/rpc/channel.h"

namespace pinnace::local {

// Makes one small read. Returns OK if an api-server serves the read, or refuses it because of a
// fault that a user has injected.
absl::Status ProbeApiServer(Channel& channel);
// Makes that read on a new connection.
absl::Status ProbeApiServer(const ChannelOptions& options);

// Says why a call to the cluster in `folder` got no answer, and what would help. An error that the
// api-server sent is returned as it is. The failed call is never made again, but this may block for
// a few seconds to probe the api-server.
absl::Status ExplainFailedCall(const absl::Status& failure, const std::filesystem::path& folder,
                               const ChannelOptions& options);

}  // namespace pinnace::local
