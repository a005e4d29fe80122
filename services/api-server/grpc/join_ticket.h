#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

// A join ticket lets a new node obtain its certificate. It has the form "NODE/EXPIRY/HMAC", so any
// api-server that has the secret can check a ticket, and none needs to store it.
namespace pinnace::api_server {

std::string MakeJoinTicket(absl::string_view secret, absl::string_view node, absl::Time expiry);
// Returns the node that `ticket` is for. Fails if the ticket is forged, damaged or expired.
absl::StatusOr<std::string> CheckJoinTicket(absl::string_view secret, absl::string_view ticket,
                                            absl::Time now);

}  // namespace pinnace::api_server
