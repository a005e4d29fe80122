#include "services/api-server/https/http_text.h"

#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <boost/url/pct_string_view.hpp>

#include "libs/base/text.h"
#include "services/api-server/https/failure.h"
#include "services/api-server/https/request_parser.h"

namespace pinnace::api_server {
namespace {

// Decodes percent escapes, or returns nothing if one is broken. Like Go's server, it accepts
// brackets and other characters that a URL should have escaped.
std::optional<std::string> Unescape(absl::string_view text, bool plus_is_space) {
  const auto escaped = boost::urls::make_pct_string_view({text.data(), text.size()});
  if (!escaped) return std::nullopt;
  return escaped->decode(boost::urls::encoding_opts(plus_is_space));
}

absl::Status BrokenEscapeError(absl::string_view text) {
  return HttpError(400, absl::StrCat("the URL has a broken escape in ", QuotedExcerpt(text),
                                     "; write a percent sign as %25"));
}

void AppendField(absl::string_view name, absl::string_view value, std::string& head) {
  absl::StrAppend(&head, name, ": ");
  // A line break in a value would otherwise begin a header of its own.
  for (const char c : value) head += absl::ascii_iscntrl(c) ? ' ' : c;
  head += "\r\n";
}

}  // namespace

absl::Status DecodeTarget(absl::string_view target, HttpRequest& request) {
  if (!absl::ConsumePrefix(&target, "/")) {
    return HttpError(400, "the request's path must begin with a slash");
  }
  using Halves = std::pair<absl::string_view, absl::string_view>;
  const auto [path, query] = Halves(absl::StrSplit(target, absl::MaxSplits('?', 1)));
  for (const absl::string_view segment : absl::StrSplit(path, '/')) {
    std::optional<std::string> decoded = Unescape(segment, /*plus_is_space=*/false);
    if (!decoded) return BrokenEscapeError(segment);
    request.path.push_back(*std::move(decoded));
  }
  if (!request.path.empty() && request.path.back().empty()) request.path.pop_back();

  for (const absl::string_view parameter : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const Halves halves = absl::StrSplit(parameter, absl::MaxSplits('=', 1));
    std::optional<std::string> name = Unescape(halves.first, /*plus_is_space=*/true);
    std::optional<std::string> value = Unescape(halves.second, /*plus_is_space=*/true);
    if (!name || !value) return BrokenEscapeError(parameter);
    request.query.emplace_back(*std::move(name), *std::move(value));
  }
  return absl::OkStatus();
}

std::string FormatHead(const HttpResponse& response, Framing framing, bool keep_alive) {
  std::string head =
      absl::StrCat("HTTP/1.1 ", response.code, " ", ReasonPhrase(response.code), "\r\n");
  AppendField("Date", absl::FormatTime("%a, %d %b %Y %T GMT", absl::Now(), absl::UTCTimeZone()),
              head);
  if (!response.content_type.empty()) AppendField("Content-Type", response.content_type, head);
  AppendField("X-Content-Type-Options", "nosniff", head);
  for (const auto& [name, value] : response.headers) AppendField(name, value, head);
  if (framing == Framing::kChunks) AppendField("Transfer-Encoding", "chunked", head);
  if (framing == Framing::kLength && response.code != 204 && response.code != 304) {
    AppendField("Content-Length", absl::StrCat(response.body.size()), head);
  }
  if (!keep_alive) AppendField("Connection", "close", head);
  return head + "\r\n";
}

}  // namespace pinnace::api_server
