#include "services/api-server/grpc/grpc_front.h"

#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "libs/base/event_loop.h"
#include "libs/contracts/node_agent.h"
#include "libs/contracts/scheduler_service.h"
#include "libs/contracts/snapshot_service.h"
#include "libs/faults/faults.h"
#include "libs/rpc/certificate_keeper.h"
#include "libs/rpc/health.h"
#include "libs/rpc/reflection.h"
#include "libs/rpc/server.h"
#include "services/api-server/grpc/agent_methods.h"
#include "services/api-server/grpc/backend.h"

namespace pinnace::api_server {

struct GrpcFront::Parts {
  Parts(Credentials credentials, Metrics& metrics) : server(std::move(credentials), metrics) {}

  EventLoop worker;
  std::jthread worker_thread{[this] { worker.Run(); }};
  EventLoop streams;
  std::jthread streams_thread{[this] { streams.Run(); }};
  // The order matters. The server is destroyed first, which ends its calls and posts tasks to
  // `streams` that drop the calls to agents. Only after those tasks does `streams` stop.
  Handle stop_streams{[this] { streams.Post([this] { streams.Stop(); }); }};
  Server server;
};

GrpcFront::GrpcFront(Environment core, Registry& registry, const Catalog& catalog,
                     AgentRelay& relay, const Credentials& credentials)
    : parts_(std::make_unique<Parts>(credentials, core.metrics)) {
  Server& server = parts_->server;
  const Backend backend{
      .core = core.executor, .registry = registry, .catalog = catalog, .worker = parts_->worker};
  AddReadMethods(server, backend);
  AddWriteMethods(server, backend);
  AddApplyMethod(server, backend);
  AddFaultMethods(server, backend, relay, parts_->streams);
  AddSnapshotMethods(server, backend);
  AddCertificateMethods(server, backend, credentials);
  AddExplainMethod(server, backend, credentials);
  AddAgentMethods(server, relay, parts_->streams);
  const std::vector<std::string> services = {kClusterService,   kAgentService,
                                             kSchedulerService, kFaultsService,
                                             kSnapshotsService, kCertificatesService};
  AddHealthService(server, core.executor, [&registry] { return registry.ready(); }, services);
  AddReflectionService(server, services);
}

GrpcFront::~GrpcFront() { parts_->worker.Stop(); }

absl::StatusOr<int> GrpcFront::Start(const std::string& address) {
  return parts_->server.Start(address);
}

}  // namespace pinnace::api_server
