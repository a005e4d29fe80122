#pragma once

#include <functional>
#include <vector>

#include <absl/status/status.h>

#include "libs/client/write.h"

namespace pinnace::api_server {

// Sends writes through the pipeline in the api-server's own name, and returns the first error among
// their results. The writes are then pending: Store::WhenDurable() tells when they are durable.
using StageOwnWrites = std::function<absl::Status(std::vector<Write>)>;

}  // namespace pinnace::api_server
