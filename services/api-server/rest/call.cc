#include "services/api-server/rest/call.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/kinds/scale_of.h"
#include "libs/object/errors.h"
#include "services/api-server/https/failure.h"
#include "services/api-server/rest/list_sender.h"
#include "services/api-server/rest/rendering.h"
#include "services/api-server/rest/reply_encoder.h"
#include "services/api-server/rest/warning_headers.h"

namespace pinnace::api_server::rest {
namespace {

constexpr absl::Duration kRevisionTimeout = absl::Seconds(3);
constexpr absl::Duration kRevisionPollPeriod = absl::Milliseconds(50);

// Returns the 504 for a resourceVersion that the cluster has not reached.
absl::Status FutureRevisionError(Revision wanted, Revision current) {
  return ApiError(
      absl::StatusCode::kDeadlineExceeded,
      absl::StrCat("Timeout: Too large resource version: ", wanted, ", current: ", current),
      {.reason = "Timeout",
       .http_code = 504,
       .causes = {{.reason = "ResourceVersionTooLarge", .message = "Too large resource version"}},
       .retry_after_seconds = 1});
}

void PollForRevision(const CallPtr& call, Revision wanted, absl::Duration time_left,
                     AfterWait then) {
  auto read_revision = [wanted](const Call& call) {
    // There is no need to wait for a registry that is not ready: it will refuse the read itself.
    return call.registry.ready() ? call.registry.revision() : wanted;
  };
  auto on_revision = [wanted, time_left, then = std::move(then)](const CallPtr& call,
                                                                 Revision current) mutable {
    call->timer.Cancel();  // The timer's task holds the call, which must not keep itself alive.
    if (current >= wanted) {
      then(call, absl::OkStatus());
    } else if (time_left <= absl::ZeroDuration()) {
      then(call, FutureRevisionError(wanted, current));
    } else {
      call->timer = call->front.RunAfter(
          kRevisionPollPeriod, [call, wanted, time_left, then = std::move(then)]() mutable {
            PollForRevision(call, wanted, time_left - kRevisionPollPeriod, std::move(then));
          });
    }
  };
  AskCore(call, read_revision, std::move(on_revision));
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
    const absl::StatusOr<v1::Scale> scale = ScaleOf(*route.served, object);
    if (!scale.ok()) {
      Fail(scale.status());
      return;
    }
    ReplyWithContent(*this, code, RenderScale(*scale, now - object.created(), format));
  } else {
    ReplyWithContent(*this, code, RenderObject(*route.served, object, format, now));
  }
}

void Commit(CallPtr call, WriteBatch batch, AfterCommit then) {
  // These references stay valid while the reply holds the call.
  Executor& core = call->core;
  Registry& registry = call->registry;
  const Identity& caller = call->request.caller;

  auto reply = ReplyOnFront<std::vector<WriteResult>>(std::move(call), std::move(then));
  core.Post([&registry, &caller, batch = std::move(batch), reply = std::move(reply)]() mutable {
    registry.Commit(caller, std::move(batch), std::move(reply));
  });
}

void AwaitRevision(const CallPtr& call, Revision revision, AfterWait then) {
  if (revision == 0) {
    then(call, absl::OkStatus());
    return;
  }
  PollForRevision(call, revision, kRevisionTimeout, std::move(then));
}

void ReplyWithList(const CallPtr& call, CountedPage page) {
  const KindVersion& served = *call->route.served;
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
