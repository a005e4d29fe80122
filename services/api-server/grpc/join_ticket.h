#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

// A ticket is "NODE/EXPIRY/HMAC". So any api-server that has the secret can check one, and none
// needs to store it.
namespace pinnace::api_server {

std::string MakeJoinTicket(absl::string_view secret, absl::string_view node, absl::Time expiry);
// The node that a valid ticket is for.
absl::StatusOr<std::string> CheckJoinTicket(absl::string_view secret, absl::string_view ticket,
                                            absl::Time now);

}  // namespace pinnace::api_server
