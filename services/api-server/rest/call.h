#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"
#include "libs/catalog/catalog.h"
#include "services/api-server/https/message.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/agent_relay.h"
#include "services/api-server/relay/scheduler_relay.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/rest/route.h"

namespace pinnace::api_server::rest {

class ListSender;

// One request on its way to an answer. It belongs to the front: a task on the core may read the
// request and the route, and must hand its pointer back, so that the call never ends there.
struct Call {
  Executor& core;
  EventLoop& front;
  Registry& registry;  // To be touched only on `core`.
  const Catalog& catalog;
  AgentRelay& relay;
  SchedulerRelay& scheduler;
  ListSender& lists;
  Metrics& metrics;
  const HttpRequest request;
  const std::shared_ptr<HttpExchange> exchange;

  Route route;
  Format format;
  std::vector<std::string> warnings;
  Timer timer;
  Handle stopwatch;  // Reports how long the call took.

  // With the format's content type and the warnings.
  HttpResponse Response(int code, std::string body) const;

  // Each of these answers the call.
  void Fail(const absl::Status& error) const;
  void ReplyWithMessage(int code, const Message& message) const;
  // With its Scale, if that is what the route is about.
  void ReplyWithObject(int code, const Object& object) const;
};
using CallPtr = std::shared_ptr<Call>;

// Runs `ask(call)` on the core, and then `then(call, answer)` on the front. Neither may capture the
// call.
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

// Commits `batch`, and runs `then` on the front. If the batch fails as a whole, so does the call.
using AfterCommit = absl::AnyInvocable<void(const CallPtr&, std::vector<WriteResult>)>;
void Commit(CallPtr call, WriteBatch batch, AfterCommit then);

// Runs `then` once the cluster has reached `revision`, which may be at once, or with a 504 if it
// has not after three seconds.
using AfterWait = absl::AnyInvocable<void(const CallPtr&, absl::Status)>;
void AwaitRevision(const CallPtr& call, Revision revision, AfterWait then);

// Answers with a list. A large one goes in chunks, and other calls are served between them.
void ReplyWithList(const CallPtr& call, CountedPage page);

}  // namespace pinnace::api_server::rest
