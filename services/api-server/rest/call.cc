#include "services/api-server/rest/call.h"

#include <absl/time/clock.h>

#include "libs/codec/object_json.h"
#include "services/api-server/https/failure.h"
#include "services/api-server/rest/list_sender.h"
#include "services/api-server/rest/outcome.h"
#include "services/api-server/rest/rendering.h"

namespace pinnace::api_server::rest {
namespace {

constexpr absl::Duration kRevisionPatience = absl::Seconds(3);
constexpr absl::Duration kRevisionPollPeriod = absl::Milliseconds(50);

void PollForRevision(const CallPtr& call, Revision wanted, absl::Duration patience,
                     AfterWait then) {
  AskCore(
      call,
      // A registry that is not ready refuses the read itself.
      [wanted](const Call& on_core) {
        return on_core.registry.ready() ? on_core.registry.revision() : wanted;
      },
      [wanted, patience, then = std::move(then)](const CallPtr& back, Revision current) mutable {
        back->timer.Cancel();
        if (current >= wanted) return then(back, absl::OkStatus());
        if (patience <= absl::ZeroDuration()) {
          return then(back, FutureRevisionError(wanted, current));
        }
        back->timer = back->front.RunAfter(
            kRevisionPollPeriod, [back, wanted, patience, then = std::move(then)]() mutable {
              PollForRevision(back, wanted, patience - kRevisionPollPeriod, std::move(then));
            });
      });
}

}  // namespace

HttpResponse Call::Response(int code, std::string body) const {
  return {code, format.ContentType(), WarningHeaders(warnings), std::move(body)};
}

void Call::Fail(const absl::Status& error) const {
  HttpResponse refusal = RefusalFor(error);
  refusal.body.pop_back();  // InSyntax() adds the newline.
  HttpResponse response = Response(refusal.code, InSyntax(std::move(refusal.body), format.syntax));
  response.headers.insert(response.headers.end(), refusal.headers.begin(), refusal.headers.end());
  exchange->Respond(std::move(response));
}

void Call::ReplyWithMessage(int code, const Message& message) const {
  std::string json;
  AppendJson(message, json);
  exchange->Respond(Response(code, InSyntax(std::move(json), format.syntax)));
}

void Call::ReplyWithObject(int code, const Object& object) const {
  std::string json;
  if (route.subresource == Subresource::kScale) {
    AppendScaleView(object, format, absl::Now(), json);
  } else {
    AppendView(object, format, absl::Now(), json);
  }
  exchange->Respond(Response(code, InSyntax(std::move(json), format.syntax)));
}

void Commit(CallPtr call, WriteBatch batch, AfterCommit then) {
  Executor& core = call->core;
  core.Post([call = std::move(call), batch = std::move(batch), then = std::move(then)]() mutable {
    const Call& on_core = *call;
    on_core.registry.Commit(
        on_core.request.caller, std::move(batch),
        [&front = on_core.front, call = std::move(call),
         then = std::move(then)](absl::StatusOr<std::vector<WriteResult>> results) mutable {
          front.Post([call = std::move(call), then = std::move(then),
                      results = std::move(results)]() mutable {
            if (!results.ok()) return call->Fail(results.status());
            then(call, *std::move(results));
          });
        });
  });
}

void AwaitRevision(const CallPtr& call, Revision revision, AfterWait then) {
  if (revision == 0) return then(call, absl::OkStatus());
  PollForRevision(call, revision, kRevisionPatience, std::move(then));
}

void ReplyWithList(const CallPtr& call, CountedPage page) {
  auto list =
      std::make_unique<ListRenderer>(*call->route.kind, std::move(page), call->format, absl::Now());
  HttpResponse response = call->Response(200, list->NextChunk());
  if (list->done()) return call->exchange->Respond(std::move(response));
  call->exchange->Start(std::move(response));
  call->lists.Send(call->exchange, std::move(list));
}

}  // namespace pinnace::api_server::rest
