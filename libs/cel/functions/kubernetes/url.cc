#include "libs/cel/functions/kubernetes/url.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace pinnace::cel {
namespace {

constexpr size_t kAbsent = absl::string_view::npos;

// The marks that each part may hold unescaped, besides letters and digits.
constexpr absl::string_view kSchemeMarks = "+-.";
constexpr absl::string_view kUserMarks = "-._:~!$&'()*+,;=%@";
constexpr absl::string_view kHostMarks = "-._~!$&'()*+,;=:[]<>\"%";
constexpr absl::string_view kPathMarks = "-._~$&+,/:;=@";
constexpr absl::string_view kToleratedPathMarks = "!'()*[]%";

bool IsPlain(char c, absl::string_view marks) {
  return absl::ascii_isalnum(c) || absl::StrContains(marks, c);
}

// Returns nothing if a percent sign is not followed by two hexadecimal digits.
std::optional<std::string> PercentDecode(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i];
      continue;
    }
    const absl::string_view digits = text.substr(i + 1, 2);
    if (digits.size() != 2 || !absl::c_all_of(digits, absl::ascii_isxdigit)) return std::nullopt;
    decoded += absl::HexStringToBytes(digits);
    i += 2;
  }
  return decoded;
}

// Keeps a path as it was written if that is properly escaped, and otherwise escapes it afresh.
std::optional<std::string> EscapedPath(absl::string_view path) {
  const std::optional<std::string> decoded = PercentDecode(path);
  if (!decoded) return std::nullopt;
  const auto is_proper = [](char c) {
    return IsPlain(c, kPathMarks) || absl::StrContains(kToleratedPathMarks, c);
  };
  if (absl::c_all_of(path, is_proper)) return std::string(path);
  std::string escaped;
  for (const char c : *decoded) {
    if (IsPlain(c, kPathMarks)) {
      escaped += c;
    } else {
      absl::StrAppendFormat(&escaped, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return escaped;
}

bool IsOptionalPort(absl::string_view text) {
  return text.empty() ||
         (text.front() == ':' && absl::c_all_of(text.substr(1), absl::ascii_isdigit));
}

// A host may escape only a percent sign and bytes that are not ASCII, except in an address's zone.
std::optional<std::string> ParseHost(absl::string_view host) {
  absl::string_view before_zone = host;
  if (absl::StartsWith(host, "[")) {
    const size_t bracket = host.rfind(']');
    if (bracket == kAbsent || !IsOptionalPort(host.substr(bracket + 1))) return std::nullopt;
    before_zone = host.substr(0, host.find("%25"));
  } else if (absl::StrContains(host, ':') && !IsOptionalPort(host.substr(host.rfind(':')))) {
    return std::nullopt;
  }
  for (size_t i = 0; i < host.size(); ++i) {
    if (absl::ascii_isascii(host[i]) && !IsPlain(host[i], kHostMarks)) return std::nullopt;
    const absl::string_view escape = host.substr(i, 3);
    const bool escapes_ascii = host[i] == '%' && escape < "%8" && escape != "%25";
    if (escapes_ascii && i < before_zone.size()) return std::nullopt;
  }
  return PercentDecode(host);
}

bool ParseAuthority(absl::string_view authority, Url& url) {
  const size_t at = authority.rfind('@');
  if (at != kAbsent) {
    const absl::string_view user = authority.substr(0, at);
    url.user = PercentDecode(user);
    if (!url.user || !absl::c_all_of(user, [](char c) { return IsPlain(c, kUserMarks); })) {
      return false;
    }
    authority.remove_prefix(at + 1);
  }
  const std::optional<std::string> host = ParseHost(authority);
  url.host = host.value_or("");
  url.has_authority = true;
  return host.has_value();
}

// Parses a URL without a fragment. In a request's target, only a scheme can introduce a host.
std::optional<Url> ParseReference(absl::string_view text, bool is_request) {
  if (absl::c_any_of(text, absl::ascii_iscntrl)) return std::nullopt;
  if (text == "*") return Url{.path = "*"};
  Url url;
  const absl::string_view scheme = text.substr(0, text.find(':'));
  if (scheme.size() < text.size() && absl::ascii_isalpha(text.front()) &&
      absl::c_all_of(scheme, [](char c) { return IsPlain(c, kSchemeMarks); })) {
    url.scheme = absl::AsciiStrToLower(scheme);
    text.remove_prefix(scheme.size() + 1);
  }
  const size_t question_mark = text.find('?');
  if (question_mark != kAbsent) url.query = std::string(text.substr(question_mark + 1));
  text = text.substr(0, question_mark);
  if (!absl::StartsWith(text, "/")) {
    if (url.scheme.empty()) return std::nullopt;
    url.opaque = std::string(text);
    return url;
  }
  const bool may_have_host = !url.scheme.empty() || (!is_request && !absl::StartsWith(text, "///"));
  if (may_have_host && absl::ConsumePrefix(&text, "//")) {
    const absl::string_view authority = text.substr(0, text.find('/'));
    if (!ParseAuthority(authority, url)) return std::nullopt;
    text.remove_prefix(authority.size());
  }
  const std::optional<std::string> path = EscapedPath(text);
  if (!path) return std::nullopt;
  url.path = *path;
  return url;
}

// Returns where the colon before a host's port is, or the host's size if it has no port.
size_t PortColon(absl::string_view host) {
  const size_t colon = host.rfind(':');
  return colon != kAbsent && IsOptionalPort(host.substr(colon)) ? colon : host.size();
}

}  // namespace

absl::string_view Url::Hostname() const {
  const absl::string_view name = absl::string_view(host).substr(0, PortColon(host));
  const bool is_bracketed = absl::StartsWith(name, "[") && absl::EndsWith(name, "]");
  return is_bracketed ? name.substr(1, name.size() - 2) : name;
}

absl::string_view Url::Port() const { return absl::ClippedSubstr(host, PortColon(host) + 1); }

std::vector<std::pair<std::string, std::string>> Url::QueryPairs() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  const std::string spaced = absl::StrReplaceAll(query.value_or(""), {{"+", " "}});
  for (const absl::string_view pair : absl::StrSplit(spaced, '&', absl::SkipEmpty())) {
    const absl::string_view written_key = pair.substr(0, pair.find('='));
    const std::optional<std::string> key = PercentDecode(written_key);
    const std::optional<std::string> value =
        PercentDecode(absl::ClippedSubstr(pair, written_key.size() + 1));
    if (key && value && !absl::StrContains(pair, ';')) pairs.emplace_back(*key, *value);
  }
  return pairs;
}

bool IsRequestUri(absl::string_view text) {
  return ParseReference(text, /*is_request=*/true).has_value();
}

std::optional<Url> ParseUrl(absl::string_view text) {
  if (!IsRequestUri(text)) return std::nullopt;
  const absl::string_view reference = text.substr(0, text.find('#'));
  std::optional<Url> url = ParseReference(reference, /*is_request=*/false);
  const std::optional<std::string> fragment =
      EscapedPath(absl::ClippedSubstr(text, reference.size() + 1));
  if (!url || !fragment) return std::nullopt;
  url->fragment = *fragment;
  return url;
}

}  // namespace pinnace::cel
