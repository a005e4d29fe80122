#include "services/api-server/https/failure.h"

#include <absl/strings/str_cat.h>

#include "libs/codec/object_json.h"
#include "libs/object/errors.h"
#include "libs/text/unicode.h"

namespace pinnace::api_server {
namespace {

const char* ReasonFor(int code) {
  switch (code) {
    case 401:
      return "Unauthorized";
    case 408:
      return "Timeout";
    case 413:
    case 431:
      return "RequestEntityTooLarge";
    case 429:
      return "TooManyRequests";
    default:
      return "BadRequest";
  }
}

}  // namespace

absl::Status HttpError(int code, absl::string_view message) {
  return ApiError(absl::StatusCode::kInvalidArgument, message,
                  {.reason = ReasonFor(code), .http_code = code});
}

v1::Status FailureStatus(const absl::Status& error) {
  v1::Status status;
  status.set_status("Failure");
  status.set_message(ReplaceInvalidUtf8(error.message()));
  SetDetails(DetailsOf(error), status);
  // Clients read the details of a 404 without checking for them: `kubectl debug` would crash.
  if (status.details().ByteSizeLong() == 0 && status.code() != 404) status.clear_details();
  return status;
}

HttpResponse RefusalFor(const absl::Status& error) {
  const v1::Status status = FailureStatus(error);
  HttpResponse response{.code = status.code()};
  AppendJson(status, response.body);
  response.body += '\n';
  // A client that is told when to come back does so unasked, and would hide a budget's refusal.
  const bool by_budget = status.details().causes_size() > 0 &&
                         status.details().causes(0).reason() == "DisruptionBudget";
  if (const int seconds = status.details().retry_after_seconds(); seconds > 0) {
    response.headers.emplace_back("Retry-After", absl::StrCat(seconds));
  } else if (status.code() == 429 && !by_budget) {
    response.headers.emplace_back("Retry-After", "1");
  }
  return response;
}

}  // namespace pinnace::api_server
