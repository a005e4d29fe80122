#include "services/api-server/grpc/grpc_front.h"

#include <memory>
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
  Parts(Environment core, Registry& registry, const Credentials& credentials)
      : scheduler(core.executor, registry, worker, credentials),
        server(credentials, core.metrics) {}

  EventLoop worker;
  SchedulerRelay scheduler;
  std::jthread worker_thread{[this] { worker.Run(); }};
  EventLoop rehearsals;
  std::jthread rehearsals_thread{[this] { rehearsals.Run(); }};
  EventLoop streams;
  std::jthread streams_thread{[this] { streams.Run(); }};
  // The order matters. The server is destroyed first, which ends its calls and posts tasks that
  // drop the waits and the calls to agents. Only after those tasks do the threads stop.
  Handle stop_threads{[this] {
    worker.Post([this] { worker.Stop(); });
    rehearsals.Post([this] { rehearsals.Stop(); });
    streams.Post([this] { streams.Stop(); });
  }};
  Server server;
};

GrpcFront::GrpcFront(Environment core, Registry& registry, AgentRelay& relay,
                     const Credentials& credentials)
    : parts_(std::make_unique<Parts>(core, registry, credentials)) {
  Server& server = parts_->server;
  const Backend backend{.core = core.executor,
                        .registry = registry,
                        .worker = parts_->worker,
                        .rehearsals = parts_->rehearsals,
                        .scheduler = parts_->scheduler};
  AddReadMethods(server, backend);
  AddWriteMethods(server, backend);
  AddApplyMethod(server, backend);
  AddDeleteCollectionMethod(server, backend);
  AddWaitMethod(server, backend);
  AddExplainMethods(server, backend);
  AddFaultMethods(server, backend, relay, parts_->streams);
  AddSnapshotMethods(server, backend);
  AddCertificateMethods(server, backend, credentials);
  AddAgentMethods(server, relay, parts_->streams);
  const std::vector<std::string> services = {kClusterService,   kAgentService,
                                             kSchedulerService, kFaultsService,
                                             kSnapshotsService, kCertificatesService};
  AddHealthService(server, core.executor, [&registry] { return registry.ready(); }, services);
  AddReflectionService(server, services);
}

GrpcFront::~GrpcFront() = default;

absl::StatusOr<int> GrpcFront::Start(const std::string& address) {
  return parts_->server.Start(address);
}

}  // namespace pinnace::api_server
