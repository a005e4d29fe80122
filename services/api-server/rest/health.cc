#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/open_files.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

// A core that takes longer than this to run a task is stuck.
constexpr absl::Duration kCoreTimeout = absl::Seconds(3);

struct HealthCheck {
  absl::string_view name;
  bool passes = false;
};

struct CoreHealth {
  bool answers = false;  // Whether the core ran a task within kCoreTimeout.
  bool loaded = false;   // Whether the registry is ready.
};

HttpResponse PlainText(int code, std::string text) {
  return {.code = code, .content_type = "text/plain; charset=utf-8", .body = std::move(text)};
}

HttpResponse ReportOneCheck(const std::vector<HealthCheck>& checks, absl::string_view name) {
  for (const HealthCheck& check : checks) {
    if (check.name != name) continue;
    return check.passes ? PlainText(200, "ok") : PlainText(500, absl::StrCat(name, " failed\n"));
  }
  return PlainText(404, "404 page not found\n");
}

HttpResponse ReportAllChecks(const std::vector<HealthCheck>& checks, const HttpRequest& request) {
  std::string lines;
  bool healthy = true;
  for (const HealthCheck& check : checks) {
    const HttpFields::value_type exclusion("exclude", check.name);
    if (absl::c_linear_search(request.query, exclusion)) {
      absl::StrAppend(&lines, "[+]", check.name, " excluded: ok\n");
    } else if (check.passes) {
      absl::StrAppend(&lines, "[+]", check.name, " ok\n");
    } else {
      absl::StrAppend(&lines, "[-]", check.name, " failed\n");
      healthy = false;
    }
  }
  if (!healthy) return PlainText(500, absl::StrCat(lines, request.path[0], " check failed\n"));
  if (!FindField(request.query, "verbose")) return PlainText(200, "ok");
  return PlainText(200, absl::StrCat(lines, request.path[0], " check passed\n"));
}

// Answers a health request. A server that is loading its state, or cannot accept a connection, is
// alive but not ready.
void AnswerHealth(const CallPtr& call, CoreHealth core) {
  const HttpRequest& request = call->request;
  std::vector<HealthCheck> checks = {{"ping", core.answers}};
  if (request.path[0] != "livez") {
    checks.push_back({"storage", core.loaded});
    checks.push_back({"open-files", CheckOpenFiles().ok()});
  }
  call->exchange->Respond(request.path.size() == 1 ? ReportAllChecks(checks, request)
                                                   : ReportOneCheck(checks, request.path[1]));
}

}  // namespace

bool IsHealthPath(const std::vector<std::string>& path) {
  return (path.size() == 1 || path.size() == 2) &&
         (path[0] == "healthz" || path[0] == "livez" || path[0] == "readyz");
}

absl::Status ServeHealth(const CallPtr& call) {
  const auto timed_out = std::make_shared<bool>(false);
  call->timer = call->front.RunAfter(kCoreTimeout, [call, timed_out] {
    *timed_out = true;
    AnswerHealth(call, {.answers = false});
  });
  AskCore(
      call, [](const Call& call) { return call.registry.ready(); },
      [timed_out](const CallPtr& call, bool loaded) {
        call->timer.Cancel();
        if (!*timed_out) AnswerHealth(call, {.answers = true, .loaded = loaded});
      });
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
