#include "libs/spdy/kubernetes.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/text/json.h"

namespace pinnace::spdy {

std::string WriteExitStatus(const absl::StatusOr<int>& outcome) {
  if (outcome.ok() && *outcome == 0) return R"({"metadata":{},"status":"Success"})";
  boost::json::object status = {{"metadata", boost::json::object()}, {"status", "Failure"}};
  if (outcome.ok()) {
    status["message"] = absl::StrCat("command terminated with non-zero exit code: ", *outcome);
    status["reason"] = "NonZeroExitCode";
    boost::json::object cause = {{"reason", "ExitCode"}, {"message", absl::StrCat(*outcome)}};
    boost::json::object& details = status["details"].emplace_object();
    details["causes"].emplace_array().emplace_back(std::move(cause));
  } else {
    status["message"] = std::string(outcome.status().message());
    status["reason"] = "InternalError";
    status["code"] = 500;
  }
  return WriteJson(Json(std::move(status)));
}

absl::StatusOr<int> ReadExitStatus(absl::string_view text) {
  const absl::StatusOr<Json> status = ParseJson(text);
  if (!status.ok()) return absl::InternalError("the command's exit status cannot be read");
  if (StringMember(*status, "status") == "Success") return 0;
  const Json* details = FindMember(*status, "details");
  const Json* causes = details != nullptr ? FindMember(*details, "causes") : nullptr;
  if (causes != nullptr && causes->is_array()) {
    for (const Json& cause : causes->get_array()) {
      int code = 0;
      if (StringMember(cause, "reason") == "ExitCode" &&
          absl::SimpleAtoi(StringMember(cause, "message"), &code)) {
        return code;
      }
    }
  }
  return absl::InternalError(StringMember(*status, "message"));
}

std::string WriteTerminalSize(uint16_t width, uint16_t height) {
  return absl::StrCat(R"({"Width":)", width, R"(,"Height":)", height, "}\n");
}

}  // namespace pinnace::spdy
