#include "libs/kinds/apiextensions/url_parts.h"

#include <algorithm>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

namespace pinnace {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

// Cuts `text` at the first `separator`, and returns what followed it.
absl::string_view CutOffAfter(char separator, absl::string_view& text) {
  const size_t at = text.find(separator);
  if (at == kNowhere) return {};
  const absl::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

bool HasWellFormedEscapes(absl::string_view text) {
  for (size_t at = text.find('%'); at != kNowhere; at = text.find('%', at + 1)) {
    const absl::string_view digits = text.substr(at + 1, 2);
    if (digits.size() < 2 || !absl::c_all_of(digits, absl::ascii_isxdigit)) return false;
  }
  return true;
}

bool IsUrlScheme(absl::string_view text) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("+-.", c);
  };
  return !text.empty() && absl::ascii_isalpha(text.front()) && absl::c_all_of(text, is_allowed);
}

bool IsHostAndPort(absl::string_view text) {
  if (text.find_first_of(" \\^`{|}") != kNowhere) return false;
  size_t host_end = std::min(text.rfind(':'), text.size());
  if (absl::StartsWith(text, "[")) {
    const size_t bracket = text.rfind(']');
    if (bracket == kNowhere) return false;
    host_end = bracket + 1;
  }
  absl::string_view port = text.substr(host_end);
  if (port.empty()) return true;
  return absl::ConsumePrefix(&port, ":") && absl::c_all_of(port, absl::ascii_isdigit);
}

}  // namespace

std::optional<UrlParts> UrlParts::Split(absl::string_view text) {
  UrlParts parts;
  parts.fragment = CutOffAfter('#', text);
  if (absl::c_any_of(text, absl::ascii_iscntrl)) return std::nullopt;
  parts.query = CutOffAfter('?', text);
  if (!HasWellFormedEscapes(text) || !HasWellFormedEscapes(parts.fragment)) return std::nullopt;

  if (const size_t colon = text.find(':'); colon < text.find('/')) {
    parts.scheme = text.substr(0, colon);
    if (!IsUrlScheme(parts.scheme)) return std::nullopt;
    text.remove_prefix(colon + 1);
  }
  if (!absl::ConsumePrefix(&text, "//")) return parts;

  parts.host = text.substr(0, text.find('/'));
  if (const size_t at = parts.host.rfind('@'); at != kNowhere) {
    parts.has_user = true;
    parts.host.remove_prefix(at + 1);
  }
  if (!IsHostAndPort(parts.host)) return std::nullopt;
  return parts;
}

}  // namespace pinnace
