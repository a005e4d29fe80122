#pragma once

#include <optional>
#include <string>

#include "libs/object/object.h"

namespace pinnace::api_server {

// Heartbeats are nearly all the writes of a quiet cluster, so they are not parsed. If `body` names
// the stored version of `lease` and differs from it only by a valid renewTime, this gives the new
// bytes, as an ordinary update would.
std::optional<std::string> RenewedLease(const Object& lease, absl::string_view body);

}  // namespace pinnace::api_server
