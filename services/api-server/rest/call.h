#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"
#include "libs/base/metrics.h"
#include "services/api-server/https/message.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/agent_relay.h"
#include "services/api-server/relay/scheduler_relay.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/rest/route.h"

namespace pinnace::api_server::rest {

class ListSender;

// One REST request, from its arrival until it is answered.
//
// A Call belongs to the HTTP thread, which runs the executor `front`. A task on the core may read
// its request and route, but must move its CallPtr back to the HTTP thread, so that the Call is
// never destroyed on the core. AskCore() and ReplyOnFront() see to that.
struct Call {
  Executor& core;
  EventLoop& front;
  Registry& registry;  // To be touched only on `core`, but for its catalog().
  AgentRelay& relay;
  SchedulerRelay& scheduler;
  ListSender& lists;
  Metrics& metrics;
  const HttpRequest request;
  const std::shared_ptr<HttpExchange> exchange;

  Route route;  // Set only for a request about a resource, and for a watch.
  Format format;
  std::vector<std::string> warnings;  // Sent as Warning headers.
  Timer timer;             // Whatever the call is waiting for: a revision, or the core's health.
  Handle duration_report;  // Records how long the call took, when the call is destroyed.

  // Returns a response with the format's content type and the warnings.
  HttpResponse Response(int code, std::string body) const;

  // Answers the call with the Status of `error`.
  void Fail(const absl::Status& error) const;
  // Answers the call with `message`, in the format's syntax.
  void ReplyWithMessage(int code, const Message& message) const;
  // Answers the call with `object` in the format's view, or with its Scale if the route names that.
  void ReplyWithObject(int code, const Object& object) const;
};
using CallPtr = std::shared_ptr<Call>;

// Runs `ask(call)` on the core, and then `then(call, answer)` on the HTTP thread. Neither may
// capture the call.
template <typename Ask, typename Then>
void AskCore(CallPtr call, Ask ask, Then then) {
  Executor& core = call->core;
  core.Post([call = std::move(call), ask = std::move(ask), then = std::move(then)]() mutable {
    auto answer = ask(std::as_const(*call));
    Executor& front = call->front;
    front.Post([call = std::move(call), answer = std::move(answer),
                then = std::move(then)]() mutable { then(call, std::move(answer)); });
  });
}

// Returns a reply for the registry, which hands the call back to the HTTP thread. There it runs
// `then(call, answer)`, which must not capture the call, or fails the call with the error.
template <typename Answer, typename Then>
Reply<Answer> ReplyOnFront(CallPtr call, Then then) {
  return [call = std::move(call), then = std::move(then)](absl::StatusOr<Answer> answer) mutable {
    Executor& front = call->front;
    front.Post(
        [call = std::move(call), then = std::move(then), answer = std::move(answer)]() mutable {
          if (answer.ok()) {
            then(call, *std::move(answer));
          } else {
            call->Fail(answer.status());
          }
        });
  };
}

// Commits `batch` on the core, and runs `then` on the HTTP thread with a result for each write. If
// the batch fails as a whole, the call fails and `then` does not run.
using AfterCommit = absl::AnyInvocable<void(const CallPtr&, std::vector<WriteResult>)>;
void Commit(CallPtr call, WriteBatch batch, AfterCommit then);

// Runs `then` with OK once the cluster has reached `revision`, or with a 504 if it has not after
// three seconds. For revision 0, `then` runs at once.
using AfterWait = absl::AnyInvocable<void(const CallPtr&, absl::Status)>;
void AwaitRevision(const CallPtr& call, Revision revision, AfterWait then);

// Answers the call with a list. A large list goes in chunks, and other calls are served between
// them.
void ReplyWithList(const CallPtr& call, CountedPage page);

}  // namespace pinnace::api_server::rest
