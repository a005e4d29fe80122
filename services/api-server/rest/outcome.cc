#include "services/api-server/rest/outcome.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/api/errors.h"
#include "libs/base/text.h"
#include "libs/codec/unicode.h"

namespace pinnace::rest {
namespace {

constexpr char kFutureRevisionCause[] = "ResourceVersionTooLarge";

// As RFC 7234 has it. Clients drop a warning that holds a control character.
std::string WarningValue(absl::string_view text) {
  std::string value = "299 - \"";
  const std::string valid = ReplaceInvalidUtf8(text);
  for (const char c : Truncate(valid, kMaxWarningBytes)) {
    if (c == '"' || c == '\\') value += '\\';
    value += absl::ascii_iscntrl(c) ? ' ' : c;
  }
  return value + '"';
}

}  // namespace

v1::Status FailureStatus(const absl::Status& error) {
  const ErrorDetails details = DetailsOf(error);
  v1::Status status;
  status.set_status("Failure");
  status.set_message(ReplaceInvalidUtf8(error.message()));
  status.set_reason(details.reason);
  status.set_code(details.http_code);

  v1::StatusDetails& about = *status.mutable_details();
  about.set_name(details.name);
  about.set_group(details.group);
  about.set_kind(details.kind);
  for (const FieldError& field_error : details.causes) {
    v1::StatusCause& cause = *about.add_causes();
    cause.set_reason(field_error.reason);
    cause.set_message(field_error.message);
    cause.set_field(field_error.field);
    if (field_error.reason == kFutureRevisionCause) about.set_retry_after_seconds(1);
  }
  // Clients read the details of a 404 without checking for them: `kubectl debug` would crash.
  if (about.ByteSizeLong() == 0 && status.code() != 404) status.clear_details();
  return status;
}

absl::Status FutureRevisionError(Revision wanted, Revision current) {
  return ApiError(
      absl::StatusCode::kDeadlineExceeded,
      absl::StrCat("Timeout: Too large resource version: ", wanted, ", current: ", current),
      {.reason = "Timeout",
       .http_code = 504,
       .causes = {{.reason = kFutureRevisionCause, .message = "Too large resource version"}}});
}

HttpFields WarningHeaders(const std::vector<std::string>& warnings) {
  HttpFields headers;
  absl::flat_hash_set<absl::string_view> seen;
  for (const std::string& warning : warnings) {
    if (seen.insert(warning).second && headers.size() < kMaxWarnings) {
      headers.emplace_back("Warning", WarningValue(warning));
    }
  }
  if (const size_t omitted = seen.size() - headers.size(); omitted > 0) {
    headers.emplace_back("Warning", WarningValue(absl::StrCat("and ", omitted, " more")));
  }
  return headers;
}

}  // namespace pinnace::rest
