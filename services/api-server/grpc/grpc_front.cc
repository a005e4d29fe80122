#include "services/api-server/grpc/grpc_front.h"

#include <thread>
#include <utility>

#include "libs/base/event_loop.h"
#include "libs/rpc/health.h"
#include "libs/rpc/reflection.h"
#include "libs/rpc/server.h"
#include "services/api-server/grpc/backend.h"

namespace pinnace {

struct GrpcFront::Parts {
  explicit Parts(Credentials credentials) : server(std::move(credentials)) {}

  EventLoop worker;
  std::jthread worker_thread{[this] { worker.Run(); }};
  Server server;
};

GrpcFront::GrpcFront(Executor& core, Registry& registry, Credentials credentials)
    : parts_(std::make_unique<Parts>(std::move(credentials))) {
  Server& server = parts_->server;
  const Backend backend{core, registry, parts_->worker};
  AddReadMethods(server, backend);
  AddWriteMethods(server, backend);
  AddApplyMethod(server, backend);
  AddHealthService(server, core, {kClusterService});
  AddReflectionService(server, {kClusterService});
}

GrpcFront::~GrpcFront() { parts_->worker.Stop(); }

absl::StatusOr<int> GrpcFront::Start(const std::string& address) {
  return parts_->server.Start(address);
}

}  // namespace pinnace
