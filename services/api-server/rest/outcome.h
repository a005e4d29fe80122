#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/object/object.h"
#include "services/api-server/https/message.h"

// What a reply says besides objects: an error of its own, and warnings.
namespace pinnace::api_server::rest {

// The 504 for a resourceVersion that the cluster has not reached.
absl::Status FutureRevisionError(Revision wanted, Revision current);

// Clients bound the number and size of headers: Python's refuses more than 100.
inline constexpr size_t kMaxWarnings = 50;
inline constexpr size_t kMaxWarningBytes = 1024;

// A Warning header for each distinct warning, up to the limits, and one that counts the rest.
HttpFields WarningHeaders(const std::vector<std::string>& warnings);

}  // namespace pinnace::api_server::rest
