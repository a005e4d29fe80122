#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/api/object.h"
#include "pinnace/v1/status.pb.h"
#include "services/api-server/https/message.h"

// What a reply says besides objects: a Status, and warnings.
namespace pinnace::rest {

// Whatever bytes the error quotes, the Status is UTF-8.
v1::Status FailureStatus(const absl::Status& error);

// The 504 for a resourceVersion that the cluster has not reached.
absl::Status FutureRevisionError(Revision wanted, Revision current);

// Clients bound the number and size of headers: Python's refuses more than 100.
inline constexpr size_t kMaxWarnings = 50;
inline constexpr size_t kMaxWarningBytes = 1024;

// A Warning header for each distinct warning, up to the limits, and one that counts the rest.
HttpFields WarningHeaders(const std::vector<std::string>& warnings);

}  // namespace pinnace::rest
