#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "services/api-server/rest/verbs.h"

namespace pinnace::rest {
namespace {

struct HealthCheck {
  absl::string_view name;
  bool passes = false;
};

HttpResponse PlainText(int code, std::string text) {
  return {.code = code, .content_type = "text/plain; charset=utf-8", .body = std::move(text)};
}

HttpResponse ReportOne(const std::vector<HealthCheck>& checks, absl::string_view name) {
  for (const HealthCheck& check : checks) {
    if (check.name != name) continue;
    return check.passes ? PlainText(200, "ok") : PlainText(500, absl::StrCat(name, " failed\n"));
  }
  return PlainText(404, "404 page not found\n");
}

HttpResponse ReportAll(const std::vector<HealthCheck>& checks, const HttpRequest& request) {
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

// That this runs at all shows that the core answers, which is what "ping" checks. A server that is
// loading its state is alive, but not ready.
void AnswerHealth(const CallPtr& call, bool loaded) {
  const HttpRequest& request = call->request;
  std::vector<HealthCheck> checks = {{"ping", true}};
  if (request.path[0] != "livez") checks.push_back({"storage", loaded});
  call->exchange->Respond(request.path.size() == 1 ? ReportAll(checks, request)
                                                   : ReportOne(checks, request.path[1]));
}

}  // namespace

bool IsHealthPath(const std::vector<std::string>& path) {
  return (path.size() == 1 || path.size() == 2) &&
         (path[0] == "healthz" || path[0] == "livez" || path[0] == "readyz");
}

absl::Status ServeHealth(const CallPtr& call) {
  AskCore(call, [](const Call& on_core) { return on_core.registry.ready(); }, AnswerHealth);
  return absl::OkStatus();
}

}  // namespace pinnace::rest
