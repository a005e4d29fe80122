#include <utility>

#include "services/api-server/faults/fault_control.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/fault_confirmation.h"

namespace pinnace::api_server {
namespace {

// Serves the method `name` of the Faults service by running `serve(faults, request, reply)` on the
// core.
template <typename Request, typename Serve>
void AddFaultMethod(Server& server, Backend backend, absl::string_view name, Serve serve) {
  const auto on_request = [backend, serve](const ServerCall& call, Request request) {
    backend.core.Post([backend, serve, call, request = std::move(request)] {
      const absl::StatusOr<FaultControl*> faults = backend.registry.Faults(*call.caller());
      if (!faults.ok()) {
        call.Finish(faults.status());
        return;
      }
      serve(**faults, request, [call](const auto& response) { ReplyWithMessage(call, response); });
    });
  };
  OnParsedRequest<Request>(server, FaultsMethod(name), on_request);
}

// Returns a callback for a change of faults. It runs `reply` once the real nodes have carried the
// change out.
Reply<FaultChange> ReplyOnceConfirmed(AgentRelay& relay, Executor& streams,
                                      Reply<v1::FaultList> reply) {
  return [&relay, &streams, reply = std::move(reply)](absl::StatusOr<FaultChange> change) mutable {
    if (!change.ok()) {
      reply(change.status());
      return;
    }
    auto done = [faults = std::move(change->faults),
                 reply = std::move(reply)](const absl::Status& confirmed) mutable {
      if (confirmed.ok()) {
        reply(std::move(faults));
      } else {
        reply(confirmed);
      }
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
        faults.Inject(request.fault(), ReplyOnceConfirmed(relay, streams, reply));
      });
  AddFaultMethod<v1::HealRequest>(
      server, backend, "Heal", [&](FaultControl& faults, const auto& request, auto reply) {
        faults.Heal(request.target(), ReplyOnceConfirmed(relay, streams, reply));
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
