#pragma once

#include <memory>

#include "libs/base/event_loop.h"
#include "libs/pki/credentials.h"
#include "services/api-server/https/message.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// The Kubernetes REST API, as a thin front on the registry. All that it knows of a kind comes from
// the registry's catalog, as it is when a request arrives.
//
// Bodies are decoded and encoded on `front`, so that a large one never holds up the core; the
// registry is touched only on `core`. A caller without credentials gets the health checks,
// /version and the dashboard's files, and is refused anything else before its request is parsed.
//
// Stop both executors before destroying a RestFront, and destroy it before the registry and the
// relay.
class RestFront {
 public:
  RestFront(Environment core, EventLoop& front, Registry& registry, AgentRelay& relay,
            const Credentials& credentials);
  ~RestFront();

  // Serves one request. Call it on `front`.
  void Handle(HttpRequest request, std::shared_ptr<HttpExchange> exchange);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::api_server
