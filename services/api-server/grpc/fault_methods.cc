#include "services/api-server/grpc/backend.h"
#include "services/api-server/registry/faults/fault_control.h"

namespace pinnace {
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

}  // namespace

void AddFaultMethods(Server& server, Backend backend) {
  AddFaultMethod<v1::InjectRequest>(server, backend, "Inject",
                                    [](FaultControl& faults, const auto& request, auto reply) {
                                      faults.Inject(request.fault(), reply);
                                    });
  AddFaultMethod<v1::HealRequest>(server, backend, "Heal",
                                  [](FaultControl& faults, const auto& request, auto reply) {
                                    faults.Heal(request.target(), reply);
                                  });
  AddFaultMethod<v1::ListFaultsRequest>(
      server, backend, "List",
      [](FaultControl& faults, const auto&, Reply<v1::FaultList> reply) { reply(faults.List()); });
  AddFaultMethod<v1::CrashContainerRequest>(
      server, backend, "CrashContainer", [](FaultControl& faults, const auto& request, auto reply) {
        faults.CrashContainer(request, reply);
      });
}

}  // namespace pinnace
