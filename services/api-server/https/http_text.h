#pragma once

#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "services/api-server/https/message.h"

namespace pinnace::api_server {

// Fills in the path and the query from "/api/v1/pods?limit=5". A final slash adds no segment. A
// broken escape is an error, because leaving out a selector would widen a request.
absl::Status DecodeTarget(absl::string_view target, HttpRequest& request);

// How a client is to find the end of a response's body.
enum class Framing { kLength, kChunks, kEndOfConnection };

// Returns the status line and the headers, with the blank line that ends them.
std::string FormatHead(const HttpResponse& response, Framing framing, bool keep_alive);

}  // namespace pinnace::api_server
