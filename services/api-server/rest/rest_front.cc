#include "services/api-server/rest/rest_front.h"

#include <optional>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/codec/unicode.h"
#include "services/api-server/discovery/discovery.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace {
namespace rest {
namespace {

// Names and options end up in protobuf strings and in JSON, which must be UTF-8.
void RepairText(HttpRequest& request) {
  for (std::string& segment : request.path) segment = ReplaceInvalidUtf8(segment);
  for (auto& [name, value] : request.query) value = ReplaceInvalidUtf8(value);
}

absl::Status CheckCredentials(const HttpRequest& request) {
  if (request.caller.role != Identity::Role::kAnonymous) return absl::OkStatus();
  if (request.path.size() == 1 && request.path[0] == "version") return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      "forbidden: User \"system:anonymous\" cannot ", absl::AsciiStrToLower(request.method),
      " path ", QuotedExcerpt("/" + absl::StrJoin(request.path, "/"))));
}

// Ignoring `kubectl --as` would act with the caller's full rights, where fewer were asked for.
absl::Status RefuseImpersonation(const HttpRequest& request) {
  const auto user = FindField(request.headers, "impersonate-user");
  if (!user) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("forbidden: cannot impersonate ", QuotedExcerpt(*user),
                   ": this cluster has only its built-in users; leave out --as"));
}

// kubectl lists CustomResourceDefinitions when a manifest has a kind that it cannot find. If that
// fails, it reports the failure and not the kind.
std::optional<HttpResponse> ServeNoDefinitions(const HttpRequest& request) {
  constexpr absl::string_view kPath[] = {"apis", "apiextensions.k8s.io", "v1",
                                         "customresourcedefinitions"};
  if (request.method != "GET" || !absl::c_equal(request.path, kPath) ||
      FlagOption(request.query, "watch").value_or(false)) {
    return std::nullopt;
  }
  return HttpResponse{.body =
                          R"({"kind":"CustomResourceDefinitionList",)"
                          R"("apiVersion":"apiextensions.k8s.io/v1","metadata":{},"items":[]})"};
}

ReplyShape ShapeOf(Route::Verb verb) {
  if (verb == Route::Verb::kWatch) return ReplyShape::kWatch;
  const bool list = verb == Route::Verb::kList || verb == Route::Verb::kDeleteCollection;
  return list ? ReplyShape::kList : ReplyShape::kObject;
}

absl::Status ServeVerb(const CallPtr& call) {
  switch (call->route.verb) {
    case Route::Verb::kGet:
      return ServeGet(call);
    case Route::Verb::kList:
      return ServeList(call);
    case Route::Verb::kWatch:
      return ServeWatch(call);
    case Route::Verb::kCreate:
    case Route::Verb::kUpdate:
      return ServeCreateOrUpdate(call);
    case Route::Verb::kPatch:
      return ServePatch(call);
    case Route::Verb::kDelete:
      return ServeDelete(call);
    case Route::Verb::kDeleteCollection:
      return ServeDeleteCollection(call);
    case Route::Verb::kBind:
      return ServeBind(call);
    case Route::Verb::kEvict:
      return ServeEvict(call);
    case Route::Verb::kLog:
      return ServeLog(call);
    case Route::Verb::kExec:
    case Route::Verb::kAttach:
    case Route::Verb::kPortForward:
      return ServeUpgrade(call);
  }
  return absl::InternalError("the route has no verb");
}

absl::Status ServeResource(const CallPtr& call) {
  const HttpRequest& request = call->request;
  absl::StatusOr<Route> route = FindRoute(request.method, request.path);
  if (!route.ok()) return route.status();
  if (route->verb == Route::Verb::kList && FlagOption(request.query, "watch").value_or(false)) {
    route->verb = Route::Verb::kWatch;
  }
  const absl::StatusOr<Format> format = NegotiateFormat(request, ShapeOf(route->verb));
  // A log is plain text, whatever is asked for.
  if (!format.ok() && route->verb != Route::Verb::kLog) return format.status();
  call->route = *std::move(route);
  call->format = format.value_or(Format());
  return ServeVerb(call);
}

absl::Status Serve(const CallPtr& call, Discovery& discovery) {
  if (IsHealthPath(call->request.path)) return ServeHealth(call);
  if (absl::Status status = CheckCredentials(call->request); !status.ok()) return status;
  std::optional<HttpResponse> document = discovery.Serve(call->request);
  if (!document) document = ServeNoDefinitions(call->request);
  if (document) {
    call->exchange->Respond(*std::move(document));
    return absl::OkStatus();
  }
  if (absl::Status status = RefuseImpersonation(call->request); !status.ok()) return status;
  return IsReviewPath(call->request.path) ? ServeReview(call) : ServeResource(call);
}

}  // namespace
}  // namespace rest

struct RestFront::Parts {
  Executor& core;
  EventLoop& front;
  Registry& registry;
  AgentRelay& relay;
  Discovery discovery;
};

RestFront::RestFront(Executor& core, EventLoop& front, Registry& registry, AgentRelay& relay)
    : parts_(new Parts{core, front, registry, relay}) {}

RestFront::~RestFront() = default;

void RestFront::Handle(HttpRequest request, std::shared_ptr<HttpExchange> exchange) {
  rest::RepairText(request);
  const rest::CallPtr call = std::make_shared<rest::Call>(
      rest::Call{parts_->core, parts_->front, parts_->registry, parts_->relay, std::move(request),
                 std::move(exchange)});
  if (const absl::Status status = rest::Serve(call, parts_->discovery); !status.ok()) {
    call->Fail(status);
  }
}

}  // namespace pinnace
