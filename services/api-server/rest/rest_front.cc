#include "services/api-server/rest/rest_front.h"

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "libs/base/text.h"
#include "libs/text/unicode.h"
#include "services/api-server/dashboard/files.h"
#include "services/api-server/discovery/discovery.h"
#include "services/api-server/rest/list_sender.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server {
namespace rest {
namespace {

// Replaces whatever is not UTF-8 in the path and the query, because names and options end up in
// protobuf strings and in JSON.
void RepairUtf8(HttpRequest& request) {
  for (std::string& segment : request.path) segment = ReplaceInvalidUtf8(segment);
  for (auto& [name, value] : request.query) value = ReplaceInvalidUtf8(value);
}

absl::Status RefuseAnonymous(const HttpRequest& request) {
  if (request.caller.role != Identity::Role::kAnonymous) return absl::OkStatus();
  if (request.path.size() == 1 && request.path[0] == "version") return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      "forbidden: User \"system:anonymous\" cannot ", absl::AsciiStrToLower(request.method),
      " path ", QuotedExcerpt("/" + absl::StrJoin(request.path, "/"))));
}

// Fails a request that asks to act as another user. Ignoring `kubectl --as` would act with the
// caller's full rights, where fewer were asked for.
absl::Status RefuseImpersonation(const HttpRequest& request) {
  const auto user = FindField(request.headers, "impersonate-user");
  if (!user) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("forbidden: cannot impersonate ", QuotedExcerpt(*user),
                   ": this cluster has only its built-in users; leave out --as"));
}

bool IsGetOf(const HttpRequest& request, std::initializer_list<absl::string_view> path) {
  return request.method == "GET" && absl::c_equal(request.path, path);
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

bool IsStreaming(Route::Verb verb) {
  using Verb = Route::Verb;
  return verb == Verb::kWatch || verb == Verb::kLog || verb == Verb::kExec ||
         verb == Verb::kAttach || verb == Verb::kPortForward;
}

// Makes the call record its duration in a histogram when it ends.
void ReportDurationAtEnd(Call& call) {
  // Custom kinds share one series, because definitions come and go and a series never does.
  const Kind& kind = *call.route.kind;
  const std::string kind_label(kind.custom() ? "custom" : kind.plural);
  Metrics::Histogram observe_duration =
      call.metrics.NewHistogram({"https_request_duration_seconds",
                                 "Serving a request for objects, until its answer begins.",
                                 {{"method", call.request.method}, {"kind", kind_label}}});
  call.duration_report = Handle([observe_duration = std::move(observe_duration),
                                 start = absl::Now()] { observe_duration(absl::Now() - start); });
}

absl::Status ServeMetrics(const CallPtr& call) {
  AskCore(
      call, [](const Call& call) { return call.metrics.Render(); },
      [](const CallPtr& call, std::string text) {
        call->exchange->Respond(
            {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(text)});
      });
  return absl::OkStatus();
}

absl::Status ServeResource(const CallPtr& call, const Catalog& catalog) {
  const HttpRequest& request = call->request;
  absl::StatusOr<Route> route = FindRoute(catalog, request.method, request.path);
  if (!route.ok()) return route.status();
  const std::string& deprecation = route->served->deprecation_warning;
  if (!deprecation.empty()) call->warnings.push_back(deprecation);
  if (route->verb == Route::Verb::kList && IsFlagOn(request.query, "watch")) {
    route->verb = Route::Verb::kWatch;
  }
  const absl::StatusOr<Format> format = NegotiateFormat(request, ShapeOf(route->verb));
  // A log is plain text, whatever is asked for.
  if (!format.ok() && route->verb != Route::Verb::kLog) return format.status();
  call->route = *std::move(route);
  call->format = format.value_or(Format());
  if (!IsStreaming(call->route.verb)) ReportDurationAtEnd(*call);
  return ServeVerb(call);
}

bool DependsOnDefinitions(const std::vector<std::string>& path) {
  return !path.empty() && (path.front() == "apis" || path.front() == "openapi");
}

// Passes the call to its handler. The order matters: each refusal guards all that comes after it.
absl::Status Serve(const CallPtr& call, Discovery& discovery) {
  const HttpRequest& request = call->request;
  if (IsHealthPath(request.path)) return ServeHealth(call);
  if (std::optional<HttpResponse> file = DashboardFile(request)) {
    call->exchange->Respond(*std::move(file));
    return absl::OkStatus();
  }

  if (absl::Status status = RefuseAnonymous(request); !status.ok()) return status;
  if (!call->registry.loaded() && DependsOnDefinitions(request.path)) {
    // An empty batch has the registry say why it does not serve, or shows that it does by now.
    Commit(call, WriteBatch(), [&discovery](const CallPtr& call, const std::vector<WriteResult>&) {
      if (const absl::Status status = Serve(call, discovery); !status.ok()) call->Fail(status);
    });
    return absl::OkStatus();
  }
  const SharedCatalog catalog = call->registry.catalog();
  if (std::optional<HttpResponse> document = discovery.Serve(*catalog, request)) {
    call->exchange->Respond(*std::move(document));
    return absl::OkStatus();
  }

  if (absl::Status status = RefuseImpersonation(request); !status.ok()) return status;
  if (IsGetOf(request, {"metrics"})) return ServeMetrics(call);
  if (IsGetOf(request, {"ui", "watch"})) return ServeDashboardWatch(call);
  if (IsGetOf(request, {"ui", "explain"})) return ServeDashboardExplain(call);
  if (IsOrphansPath(request.path)) return ServeOrphans(call);
  if (IsReviewPath(request.path)) return ServeReview(call);
  return ServeResource(call, *catalog);
}

}  // namespace
}  // namespace rest

struct RestFront::Parts {
  Environment core;
  EventLoop& front;
  Registry& registry;
  AgentRelay& relay;
  SchedulerRelay scheduler;
  Discovery discovery;
  rest::ListSender lists{front};
};

RestFront::RestFront(Environment core, EventLoop& front, Registry& registry, AgentRelay& relay,
                     const Credentials& credentials)
    : parts_(new Parts{.core = core,
                       .front = front,
                       .registry = registry,
                       .relay = relay,
                       .scheduler = {core.executor, registry, front, credentials}}) {}

RestFront::~RestFront() = default;

void RestFront::Handle(HttpRequest request, std::shared_ptr<HttpExchange> exchange) {
  rest::RepairUtf8(request);
  const rest::CallPtr call =
      std::make_shared<rest::Call>(rest::Call{.core = parts_->core.executor,
                                              .front = parts_->front,
                                              .registry = parts_->registry,
                                              .relay = parts_->relay,
                                              .scheduler = parts_->scheduler,
                                              .lists = parts_->lists,
                                              .metrics = parts_->core.metrics,
                                              .request = std::move(request),
                                              .exchange = std::move(exchange)});
  if (const absl::Status status = rest::Serve(call, parts_->discovery); !status.ok()) {
    call->Fail(status);
  }
}

}  // namespace pinnace::api_server
