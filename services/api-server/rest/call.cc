#include "services/api-server/rest/call.h"

#include <absl/time/clock.h>

#include "libs/kinds/common/subresources.h"
#include "services/api-server/https/failure.h"
#include "services/api-server/rest/list_sender.h"
#include "services/api-server/rest/outcome.h"
#include "services/api-server/rest/rendering.h"
#include "services/api-server/rest/reply_encoder.h"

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
        if (current >= wanted) {
          then(back, absl::OkStatus());
          return;
        }
        if (patience <= absl::ZeroDuration()) {
          then(back, FutureRevisionError(wanted, current));
          return;
        }
        back->timer = back->front.RunAfter(
            kRevisionPollPeriod, [back, wanted, patience, then = std::move(then)]() mutable {
              PollForRevision(back, wanted, patience - kRevisionPollPeriod, std::move(then));
            });
      });
}

void ReplyWithContent(const Call& call, int code, const ReplyContent& content) {
  call.exchange->Respond(call.Response(code, EncoderFor(call.format.syntax).Encode(content)));
}

}  // namespace

HttpResponse Call::Response(int code, std::string body) const {
  return {.code = code,
          .content_type = std::string(EncoderFor(format.syntax).content_type()),
          .headers = WarningHeaders(warnings),
          .body = std::move(body)};
}

void Call::Fail(const absl::Status& error) const {
  const v1::Status failure = FailureStatus(error);
  HttpResponse response = Response(failure.code(), EncoderFor(format.syntax).Encode(&failure));
  AddRetryAfter(failure, response.headers);
  exchange->Respond(std::move(response));
}

void Call::ReplyWithMessage(int code, const Message& message) const {
  ReplyWithContent(*this, code, &message);
}

void Call::ReplyWithObject(int code, const Object& object) const {
  const absl::Time now = absl::Now();
  if (route.subresource == Subresource::kScale) {
    const v1::Scale scale = ScaleOf(object);
    ReplyWithContent(*this, code, RenderScale(scale, now - object.created(), format));
  } else {
    ReplyWithContent(*this, code, RenderObject(catalog, object, format, now));
  }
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
            if (!results.ok()) {
              call->Fail(results.status());
              return;
            }
            then(call, *std::move(results));
          });
        });
  });
}

void AwaitRevision(const CallPtr& call, Revision revision, AfterWait then) {
  if (revision == 0) {
    then(call, absl::OkStatus());
    return;
  }
  PollForRevision(call, revision, kRevisionPatience, std::move(then));
}

void ReplyWithList(const CallPtr& call, CountedPage page) {
  const KindVersion& served = call->catalog.StorageVersionOf(*call->route.kind);
  auto list = std::make_unique<ListRenderer>(served, std::move(page), call->format, absl::Now());
  HttpResponse response = call->Response(200, list->NextChunk());
  if (list->done()) {
    call->exchange->Respond(std::move(response));
    return;
  }
  call->exchange->Start(std::move(response));
  call->lists.Send(call->exchange, std::move(list));
}

}  // namespace pinnace::api_server::rest
