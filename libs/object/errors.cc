#include "libs/object/errors.h"

#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "pinnace/v1/status.pb.h"

namespace pinnace {
namespace {

using absl::StatusCode;

constexpr char kPayloadUrl[] = "type.googleapis.com/pinnace.v1.Status";
constexpr size_t kMaxNameBytes = 512;
// The `kind` in an error's details that marks it as a NotServingError.
constexpr char kApiServersKind[] = "api-servers";

ErrorDetails DetailsFromCode(StatusCode code) {
  switch (code) {
    case StatusCode::kOk:
      return {"", 200};
    case StatusCode::kNotFound:
      return {"NotFound", 404};
    case StatusCode::kAlreadyExists:
      return {"AlreadyExists", 409};
    case StatusCode::kAborted:
    case StatusCode::kFailedPrecondition:
      return {"Conflict", 409};
    case StatusCode::kInvalidArgument:
      return {"BadRequest", 400};
    case StatusCode::kPermissionDenied:
      return {"Forbidden", 403};
    case StatusCode::kUnauthenticated:
      return {"Unauthorized", 401};
    case StatusCode::kOutOfRange:
      return {"Expired", 410};
    case StatusCode::kResourceExhausted:
      return {"TooManyRequests", 429};
    case StatusCode::kUnimplemented:
      return {"MethodNotAllowed", 405};
    case StatusCode::kUnavailable:
      return {"ServiceUnavailable", 503};
    case StatusCode::kDeadlineExceeded:
      return {"Timeout", 504};
    default:
      return {"InternalError", 500};
  }
}

absl::Status ObjectError(StatusCode code, const Kind& kind, absl::string_view name,
                         absl::string_view message) {
  ErrorDetails details = DetailsFromCode(code);
  details.group = std::string(kind.group);
  details.kind = std::string(kind.plural);
  details.name = std::string(Truncate(name, kMaxNameBytes));
  return ApiError(code, message, details);
}

// Names an object as an error message does: pods "web".
std::string Subject(const Kind& kind, absl::string_view name) {
  if (name.empty()) return kind.QualifiedPlural();
  return absl::StrCat(kind.QualifiedPlural(), " \"", Truncate(name, kMaxNameBytes), "\"");
}

}  // namespace

void SetDetails(const ErrorDetails& details, v1::Status& status) {
  status.set_reason(details.reason);
  status.set_code(details.http_code);
  v1::StatusDetails& status_details = *status.mutable_details();
  status_details.set_group(details.group);
  status_details.set_kind(details.kind);
  status_details.set_name(details.name);
  status_details.set_retry_after_seconds(details.retry_after_seconds);
  for (const FieldError& error : details.causes) {
    v1::StatusCause& cause = *status_details.add_causes();
    cause.set_reason(error.reason);
    cause.set_field(error.field);
    cause.set_message(error.message);
  }
}

absl::Status ApiError(StatusCode code, absl::string_view message, const ErrorDetails& details) {
  v1::Status payload;
  SetDetails(details, payload);
  absl::Status status(code, message);
  status.SetPayload(kPayloadUrl, absl::Cord(payload.SerializeAsString()));
  return status;
}

ErrorDetails DetailsOf(const absl::Status& status) {
  const auto bytes = status.GetPayload(kPayloadUrl);
  v1::Status payload;
  if (!bytes || !payload.ParseFromString(std::string(*bytes))) {
    return DetailsFromCode(status.code());
  }
  const v1::StatusDetails& status_details = payload.details();
  ErrorDetails details{.reason = payload.reason(),
                       .http_code = payload.code(),
                       .group = status_details.group(),
                       .kind = status_details.kind(),
                       .name = status_details.name(),
                       .retry_after_seconds = status_details.retry_after_seconds()};
  for (const v1::StatusCause& cause : status_details.causes()) {
    details.causes.push_back({cause.reason(), cause.field(), cause.message()});
  }
  return details;
}

absl::Status NotFoundError(const Kind& kind, absl::string_view name) {
  return ObjectError(StatusCode::kNotFound, kind, name, Subject(kind, name) + " not found");
}

absl::Status KindNotServedError(const Kind& kind, absl::string_view version) {
  return absl::NotFoundError(absl::StrCat("the server does not serve ", kind.QualifiedPlural(),
                                          version.empty() ? "" : " in version ", version));
}

absl::Status AlreadyExistsError(const Kind& kind, absl::string_view name) {
  return ObjectError(StatusCode::kAlreadyExists, kind, name,
                     Subject(kind, name) + " already exists");
}

absl::Status ConflictError(const Kind& kind, absl::string_view name, absl::string_view why) {
  return ObjectError(
      StatusCode::kAborted, kind, name,
      absl::StrCat("Operation cannot be fulfilled on ", Subject(kind, name), ": ", why));
}

absl::Status ForbiddenError(const Kind& kind, absl::string_view name, absl::string_view why) {
  return ObjectError(StatusCode::kPermissionDenied, kind, name,
                     absl::StrCat(Subject(kind, name), " is forbidden: ", why));
}

absl::Status InvalidError(const Kind& kind, absl::string_view name, const FieldErrors& errors) {
  name = Truncate(name, kMaxNameBytes);
  std::string causes =
      absl::StrJoin(errors.list(), ", ", [](std::string* out, const FieldError& error) {
        absl::StrAppend(out, error.field, ": ", error.message);
      });
  if (errors.list().size() > 1) causes = absl::StrCat("[", causes, "]");
  const std::string message = absl::StrCat(kind.name, kind.group.empty() ? "" : ".", kind.group,
                                           " \"", name, "\" is invalid: ", causes);
  return ApiError(StatusCode::kInvalidArgument, message,
                  {.reason = "Invalid",
                   .http_code = 422,
                   .group = std::string(kind.group),
                   .kind = std::string(kind.name),
                   .name = std::string(name),
                   .causes = errors.list()});
}

absl::Status BadRequestError(absl::string_view message) {
  return absl::InvalidArgumentError(message);
}

absl::Status TooLargeError(absl::string_view message) {
  return ApiError(StatusCode::kResourceExhausted, message, {"RequestEntityTooLarge", 413});
}

absl::Status ExpiredError(absl::string_view message) { return absl::OutOfRangeError(message); }

absl::Status FencedError(absl::string_view message) {
  return ApiError(StatusCode::kFailedPrecondition, message, {"Fenced", 409});
}

absl::Status NotServingError(absl::string_view message) {
  return ApiError(absl::StatusCode::kUnavailable, message,
                  {.reason = "ServiceUnavailable", .http_code = 503, .kind = kApiServersKind});
}

bool IsNotServing(const absl::Status& status) {
  return absl::IsUnavailable(status) && DetailsOf(status).kind == kApiServersKind;
}

bool IsOutcomeUnknown(const absl::Status& status) {
  switch (status.code()) {
    case StatusCode::kUnavailable:
    case StatusCode::kDeadlineExceeded:
    case StatusCode::kCancelled:
    case StatusCode::kUnknown:
    case StatusCode::kInternal:
    case StatusCode::kDataLoss:
      return true;
    default:
      return false;
  }
}

absl::Status JoinErrors(const std::vector<std::string>& errors) {
  if (errors.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrJoin(errors, "\n"));
}

}  // namespace pinnace
