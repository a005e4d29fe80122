#pragma once

#include <functional>
#include <map>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace pinnace::simulation {

// A webhook on virtual time: a function, and what the network does to its calls.
struct VirtualWebhook {
  // Returns the body of the response to a POST.
  std::function<absl::StatusOr<std::string>(const std::string& body)> serve;
  absl::Duration max_delay;  // Each call takes a random time up to this.
  double loss = 0;           // The chance that a call breaks instead of being answered.
};

// Webhooks, by the URL of their clientConfig.
using VirtualWebhooks = std::map<std::string, VirtualWebhook>;

}  // namespace pinnace::simulation
