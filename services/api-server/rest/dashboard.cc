// The two requests under /ui, which are Pinnace's own. The dashboard's files are in ../dashboard.

#include <string>
#include <utility>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "pinnace/v1/scheduler.pb.h"
#include "services/api-server/relay/workload_explainer.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"
#include "services/api-server/rest/watch.h"

namespace pinnace::api_server::rest {
namespace {

void ReplyWithExplanation(const Call& call, const absl::StatusOr<std::string>& response_bytes) {
  if (!response_bytes.ok()) {
    call.Fail(response_bytes.status());
    return;
  }
  v1::ExplainResponse explanation;
  if (!explanation.ParseFromString(*response_bytes)) {
    call.Fail(absl::InternalError("the scheduler's answer cannot be read"));
    return;
  }
  call.ReplyWithMessage(200, explanation);
}

absl::Status ServeExplanationOfWorkload(const CallPtr& call) {
  const HttpFields& query = call->request.query;
  const absl::string_view spelling = TextOption(query, "kind");
  const Kind* kind = call->registry.catalog()->FindBySpelling(spelling);
  if (kind == nullptr) return BadRequestError("kind: there is no " + QuotedExcerpt(spelling));
  ObjectKey key{.ns = std::string(TextOption(query, "namespace")),
                .name = std::string(TextOption(query, "name"))};
  const WorkloadExplainer explainer{.core = call->core,
                                    .registry = call->registry,
                                    .worker = call->front,
                                    .scheduler = call->scheduler};
  auto on_explanation = [call](const absl::StatusOr<WorkloadExplanation>& explanation) {
    if (!explanation.ok()) {
      call->Fail(explanation.status());
      return;
    }
    call->exchange->Respond(
        {.content_type = "application/json", .body = WriteJson(explanation->ToJson()) + "\n"});
  };
  explainer.Explain(call->request.caller, *kind, std::move(key), std::move(on_explanation));
  return absl::OkStatus();
}

}  // namespace

absl::Status ServeDashboardWatch(const CallPtr& call) {
  // The page takes no notice of a bookmark's kind.
  call->route.served = call->registry.catalog()->Find(kinds::kNode);
  StartWatch(call, {.selections = {{&kinds::kPod},
                                   {&kinds::kDeployment},
                                   {&kinds::kReplicaSet},
                                   {&kinds::kReplicationController},
                                   {&kinds::kStatefulSet},
                                   {&kinds::kDaemonSet},
                                   {&kinds::kJob},
                                   {&kinds::kEvent},
                                   {&kinds::kNode}},
                    .initial_events = true,
                    .bookmarks = true});
  return absl::OkStatus();
}

absl::Status ServeDashboardExplain(const CallPtr& call) {
  if (!TextOption(call->request.query, "kind").empty()) return ServeExplanationOfWorkload(call);
  v1::ExplainRequest request;
  request.set_namespace_(std::string(TextOption(call->request.query, "namespace")));
  request.set_pod(std::string(TextOption(call->request.query, "pod")));
  // The response may come on any thread. It is posted to the HTTP thread, which owns the Call.
  auto on_response = [call = call](absl::StatusOr<std::string> response) mutable {
    Executor& front = call->front;
    front.Post([call = std::move(call), response = std::move(response)] {
      ReplyWithExplanation(*call, response);
    });
  };
  call->scheduler.Explain(call->request.caller, request.SerializeAsString(),
                          std::move(on_response));
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
