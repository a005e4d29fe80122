#pragma once

#include <string>
#include <variant>

#include <absl/status/statusor.h>

#include "libs/base/address.h"
#include "libs/base/random.h"
#include "libs/catalog/webhook_client_config.h"
#include "libs/client/identity.h"
#include "services/api-server/registry/registry.h"

namespace pinnace::api_server {

// Who looks up a webhook's Service, and asks an agent for a port of its pod.
inline const Identity kHookCaller = {.role = Identity::Role::kApiServer, .name = "api-server"};

// A port of a pod on a real node. The api-server has no route to the pod network, so it reaches the
// port through the node's agent.
struct PodPort {
  std::string ns;
  std::string name;
  std::string uid;
  int port = 0;
};

using ServiceBackend = std::variant<PodPort, TcpAddress>;

// Returns where to send a call to a Service's port: the name of an ExternalName Service, or else a
// random one of the ready endpoints that can be reached. An endpoint is a pod of the Service's
// namespace if it names one or has the address of one, and any other endpoint is its address.
//
// A simulated pod listens nowhere, so it is never chosen. If no endpoint can be reached, the error
// says why one of them cannot. Call this on the core.
absl::StatusOr<ServiceBackend> ResolveService(Registry& registry, Random& random,
                                              const WebhookClientConfig::Service& service);

}  // namespace pinnace::api_server
