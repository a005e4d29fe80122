#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "services/api-server/https/message.h"

namespace pinnace::api_server::rest {

// Clients bound the number and size of headers: Python's refuses more than 100.
inline constexpr size_t kMaxWarnings = 50;
inline constexpr size_t kMaxWarningBytes = 1024;

// Returns a Warning header for each distinct warning, within the limits above. If there are more
// warnings, one further header says how many.
HttpFields WarningHeaders(const std::vector<std::string>& warnings);

}  // namespace pinnace::api_server::rest
