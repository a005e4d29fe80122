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

void AddRetryAfter(const v1::Status& failure, HttpFields& headers) {
  const v1::StatusDetails& details = failure.details();
  if (details.retry_after_seconds() > 0) {
    headers.emplace_back("Retry-After", absl::StrCat(details.retry_after_seconds()));
    return;
  }
  // A client that gets Retry-After tries again by itself, and its user would never see that a
  // disruption budget refused the eviction.
  const bool refused_by_budget =
      details.causes_size() > 0 && details.causes(0).reason() == "DisruptionBudget";
  if (failure.code() == 429 && !refused_by_budget) headers.emplace_back("Retry-After", "1");
}

HttpResponse ErrorResponse(const absl::Status& error) {
  const v1::Status failure = FailureStatus(error);
  HttpResponse response{.code = failure.code()};
  AppendJson(failure, response.body);
  response.body += '\n';
  AddRetryAfter(failure, response.headers);
  return response;
}

}  // namespace pinnace::api_server
