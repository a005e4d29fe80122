#include "services/api-server/rest/warning_headers.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/text/unicode.h"

namespace pinnace::api_server::rest {
namespace {

// Returns the value of a Warning header, as RFC 7234 defines it. Control characters become spaces,
// because clients drop a warning that holds one.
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

HttpFields WarningHeaders(const std::vector<std::string>& warnings) {
  HttpFields headers;
  absl::flat_hash_set<absl::string_view> seen;
  for (const std::string& warning : warnings) {
    const bool is_new = seen.insert(warning).second;
    if (is_new && headers.size() < kMaxWarnings) {
      headers.emplace_back("Warning", WarningValue(warning));
    }
  }
  if (const size_t omitted = seen.size() - headers.size(); omitted > 0) {
    headers.emplace_back("Warning", WarningValue(absl::StrCat("and ", omitted, " more")));
  }
  return headers;
}

}  // namespace pinnace::api_server::rest
