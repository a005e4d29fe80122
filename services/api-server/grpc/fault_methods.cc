#include <utility>

#include "services/api-server/faults/fault_control.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/fault_confirmation.h"

namespace pinnace::api_server {
namespace {

// Runs `serve(faults, request, reply)` on the core.
template <typename Request, typename Serve>
void AddFaultMethod(Server& server, Backend backend, absl::string_view name, Serve serve) {
  const auto on_request = [backend, serve](const ServerCall& call, Request request) {
    backend.core.Post([backend, serve, call, request = std::move(request)] {
      const absl::StatusOr<FaultControl*> faults = backend.registry.Faults(*call.caller());
      if (!faults.ok()) return call.Finish(faults.status());
      serve(**faults, request, [call](const auto& answer) {
        answer.ok() ? call.Reply(answer->SerializeAsString()) : call.Finish(answer.status());
      });
    });
  };
  OnParsedRequest<Request>(server, FaultsMethod(name), on_request);
}

// Holds the reply to a change until the real nodes have carried it out.
Reply<FaultChange> OnceConfirmed(AgentRelay& relay, Executor& streams, Reply<v1::FaultList> reply) {
  return [&relay, &streams, reply = std::move(reply)](absl::StatusOr<FaultChange> change) mutable {
    if (!change.ok()) return reply(change.status());
    auto done = [faults = std::move(change->faults),
                 reply = std::move(reply)](const absl::Status& confirmed) mutable {
      confirmed.ok() ? reply(std::move(faults)) : reply(confirmed);
    };
    streams.Post([&relay, &streams, nodes = std::move(change->real_nodes),
                  done = std::move(done)]() mutable {
      ConfirmFaults(relay, streams, std::move(nodes), std::move(done));
    });
  };
}

}  // namespace

void AddFaultMethods(Server& server, Backend backend, AgentRelay& relay, Executor& streams) {
  AddFaultMethod<v1::InjectRequest>(
      server, backend, "Inject", [&](FaultControl& faults, const auto& request, auto reply) {
        faults.Inject(request.fault(), OnceConfirmed(relay, streams, reply));
      });
  AddFaultMethod<v1::HealRequest>(
      server, backend, "Heal", [&](FaultControl& faults, const auto& request, auto reply) {
        faults.Heal(request.target(), OnceConfirmed(relay, streams, reply));
      });
  AddFaultMethod<v1::ListFaultsRequest>(
      server, backend, "List",
      [](FaultControl& faults, const auto&, Reply<v1::FaultList> reply) { reply(faults.List()); });
  AddFaultMethod<v1::CrashContainerRequest>(
      server, backend, "CrashContainer", [](FaultControl& faults, const auto& request, auto reply) {
        faults.CrashContainer(request, reply);
      });
}

}  // namespace pinnace::api_server
