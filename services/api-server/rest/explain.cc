#include <string>
#include <utility>

#include "pinnace/v1/scheduler.pb.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {

absl::Status ServeExplain(const CallPtr& call) {
  v1::ExplainRequest request;
  request.set_namespace_(std::string(FindField(call->request.query, "namespace").value_or("")));
  request.set_pod(std::string(FindField(call->request.query, "pod").value_or("")));
  auto on_answer = [back = call](absl::StatusOr<std::string> answer) mutable {
    Executor& front = back->front;
    front.Post([back = std::move(back), answer = std::move(answer)] {
      if (!answer.ok()) return back->Fail(answer.status());
      v1::ExplainResponse explanation;
      if (explanation.ParseFromString(*answer)) return back->ReplyWithMessage(200, explanation);
      back->Fail(absl::InternalError("the scheduler's answer cannot be read"));
    });
  };
  call->scheduler.Explain(call->request.caller, request.SerializeAsString(), std::move(on_answer));
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
