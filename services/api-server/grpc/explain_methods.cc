#include <functional>
#include <string>
#include <utility>

#include "libs/contracts/scheduler_service.h"
#include "libs/explain/explanation_wire.h"
#include "services/api-server/grpc/backend.h"

namespace pinnace::api_server {
namespace {

void ServeExplainPod(Backend backend, const ServerCall& call, std::string request) {
  backend.scheduler.Explain(
      *call.caller(), std::move(request),
      [call](absl::StatusOr<std::string> reply) { call.Reply(std::move(reply)); });
}

void ServeExplainWorkload(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
                          const twin::ExplainWorkloadRequest& request) {
  const absl::StatusOr<RequestDecoder::ObjectName> wanted =
      RequestDecoder(*catalog).Decode(request);
  if (!wanted.ok()) {
    call.Finish(wanted.status());
    return;
  }
  auto reply = [call](const absl::StatusOr<WorkloadExplanation>& explanation) {
    if (explanation.ok()) {
      call.Reply(ToTwin(*explanation).SerializeAsString());
    } else {
      call.Finish(explanation.status());
    }
  };
  backend.explainer().Explain(*call.caller(), *wanted->kind, wanted->key, std::move(reply));
}

}  // namespace

void AddExplainMethods(Server& server, Backend backend) {
  server.OnRequest(kExplainMethod, Server::Access::kAuthenticated,
                   std::bind_front(ServeExplainPod, backend));
  AddClusterMethod<twin::ExplainWorkloadRequest>(server, backend, "ExplainWorkload",
                                                 ServeExplainWorkload);
}

}  // namespace pinnace::api_server
