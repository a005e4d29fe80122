#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "libs/object/kind.h"

namespace pinnace {

namespace v1 {
class Status;
}

// An API error is an absl::Status that also carries what a Kubernetes Status says:
//
//   code                 reason                  HTTP
//   NotFound             NotFound                404
//   AlreadyExists        AlreadyExists           409
//   Aborted              Conflict                409   read again, then retry
//   InvalidArgument      Invalid, BadRequest     422, 400
//   PermissionDenied     Forbidden               403
//   Unauthenticated      Unauthorized            401
//   OutOfRange           Expired                 410   list again
//   FailedPrecondition   Fenced                  409   the writer's epoch is old
//   ResourceExhausted    RequestEntityTooLarge…  413, 429, 507
//   Unavailable          ServiceUnavailable      503   a write may or may not have happened
struct ErrorDetails {
  std::string reason;
  int http_code = 0;
  // The object that the error is about. `kind` is the kind's name if the reason is Invalid, and
  // otherwise its plural.
  std::string group;
  std::string kind;
  std::string name;
  std::vector<FieldError> causes;
  int retry_after_seconds = 0;  // If not 0, how long the caller should wait before it asks again.
};

// Returns a status that carries `details`, which DetailsOf() reads back.
absl::Status ApiError(absl::StatusCode code, absl::string_view message,
                      const ErrorDetails& details);

// Fills in every field of a Status message except `status` and `message`.
void SetDetails(const ErrorDetails& details, v1::Status& status);

// Returns the details that an API error carries. For any other status, the reason and the HTTP code
// follow from its code.
ErrorDetails DetailsOf(const absl::Status& status);

absl::Status NotFoundError(const Kind& kind, absl::string_view name);
// Returns the NotFound for a kind, or for one version of it, that the api-server does not serve.
absl::Status KindNotServedError(const Kind& kind, absl::string_view version = "");
absl::Status AlreadyExistsError(const Kind& kind, absl::string_view name);
absl::Status ConflictError(const Kind& kind, absl::string_view name, absl::string_view why);
absl::Status ForbiddenError(const Kind& kind, absl::string_view name, absl::string_view why);
absl::Status InvalidError(const Kind& kind, absl::string_view name, const FieldErrors& errors);
absl::Status BadRequestError(absl::string_view message);
absl::Status TooLargeError(absl::string_view message);
absl::Status ExpiredError(absl::string_view message);
absl::Status FencedError(absl::string_view message);

// Returns the error of an api-server that was reached but did nothing, because it is still loading
// or is not the active one.
absl::Status NotServingError(absl::string_view message);
bool IsNotServing(const absl::Status& status);

// Whether a write that failed with `status` may have happened all the same, or may yet happen.
bool IsOutcomeUnknown(const absl::Status& status);

// Returns one InvalidArgument with a line for each of `errors`, or OK if there are none.
absl::Status JoinErrors(const std::vector<std::string>& errors);

}  // namespace pinnace
