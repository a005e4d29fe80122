#include "services/api-server/rest/outcome.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/text/unicode.h"
#include "services/api-server/https/failure.h"

namespace pinnace::api_server::rest {
namespace {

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

absl::Status FutureRevisionError(Revision wanted, Revision current) {
  return ApiError(
      absl::StatusCode::kDeadlineExceeded,
      absl::StrCat("Timeout: Too large resource version: ", wanted, ", current: ", current),
      {.reason = "Timeout",
       .http_code = 504,
       .causes = {{.reason = "ResourceVersionTooLarge", .message = "Too large resource version"}},
       .retry_after_seconds = 1});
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

}  // namespace pinnace::api_server::rest
