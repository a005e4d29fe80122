#include <memory>
#include <string>
#include <utility>

#include "libs/contracts/scheduler_service.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/relay/scheduler_relay.h"

namespace pinnace::api_server {

void AddExplainMethod(Server& server, Backend backend, const Credentials& credentials) {
  const auto relay =
      std::make_shared<SchedulerRelay>(backend.core, backend.registry, backend.worker, credentials);
  const auto on_request = [relay](const ServerCall& call, std::string request) {
    relay->Explain(*call.caller(), std::move(request),
                   [call](absl::StatusOr<std::string> reply) { call.Reply(std::move(reply)); });
  };
  server.OnRequest(kExplainMethod, Server::Access::kAuthenticated, on_request);
}

}  // namespace pinnace::api_server
