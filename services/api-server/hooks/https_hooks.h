#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "libs/http/client.h"
#include "services/api-server/conversion/hooks.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// The Hooks of a real process. A webhook's `url` is dialled, and its `service` is resolved as
// service_resolver.h says, with the certificate checked for NAME.NAMESPACE.svc.
//
// A response may have 16 MiB, and four more bytes for each byte of the call. Every error is
// Unavailable, and reads as in Kubernetes:
//
//   Post "https://hook.default.svc:443/convert?timeout=30s": service "hook" not found
//
// The registry and the relay are first used by Post(), so they may be constructed later. Destroy
// the hooks only when the core will run no more tasks.
class HttpsHooks final : public Hooks {
 public:
  HttpsHooks(Environment core, Registry& registry, AgentRelay& relay)
      : core_(core), registry_(registry), relay_(relay) {}

  void Post(HookCall call, Reply<std::string> reply) override;

 private:
  absl::StatusOr<http::Route> RouteTo(const WebhookClientConfig& target);

  const Environment core_;
  Registry& registry_;
  AgentRelay& relay_;
  http::Client client_;
};

}  // namespace pinnace::api_server
