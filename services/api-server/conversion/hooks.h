#pragma once

#include <string>

#include <absl/time/time.h>

#include "libs/catalog/webhook_client_config.h"
#include "libs/client/client.h"

namespace pinnace::api_server {

// One POST of JSON to a webhook.
struct HookCall {
  WebhookClientConfig target;
  std::string body;
  absl::Duration timeout = absl::Seconds(30);
};

// How the core calls webhooks. It is an input of the Registry, like the Journal: HTTPS in a
// process, and a table of functions on virtual time.
class Hooks {
 public:
  virtual ~Hooks() = default;

  // Sends `call`, and replies with the body of a successful response. The reply comes exactly once,
  // within the timeout, as a task on the core. Call this on the core.
  virtual void Post(HookCall call, Reply<std::string> reply) = 0;
};

}  // namespace pinnace::api_server
