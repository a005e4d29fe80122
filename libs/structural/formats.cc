#include "libs/structural/formats.h"

#include <re2/re2.h>

#include <cstddef>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "libs/base/ip_address.h"
#include "libs/cel/functions/kubernetes/text_formats.h"
#include "libs/cel/functions/kubernetes/url.h"
#include "libs/structural/schema_duration.h"

namespace pinnace {
namespace {

template <typename... Captures>
bool MatchesWhole(absl::string_view text, const re2::LazyRE2& pattern, Captures*... captures) {
  return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), *pattern, captures...);
}

template <const re2::LazyRE2& Pattern>
bool HasShape(absl::string_view text) {
  return MatchesWhole(text, Pattern);
}

const re2::LazyRE2 kObjectId = {"[[:xdigit:]]{24}"};
const re2::LazyRE2 kUuid3 = {R"((?i)[\da-f]{8}-?[\da-f]{4}-?3[\da-f]{3}-?[\da-f]{4}-?[\da-f]{12})"};
const re2::LazyRE2 kUuid4 = {
    R"((?i)[\da-f]{8}-?[\da-f]{4}-?4[\da-f]{3}-?[89ab][\da-f]{3}-?[\da-f]{12})"};
const re2::LazyRE2 kUuid5 = {
    R"((?i)[\da-f]{8}-?[\da-f]{4}-?5[\da-f]{3}-?[89ab][\da-f]{3}-?[\da-f]{12})"};
const re2::LazyRE2 kSocialSecurityNumber = {R"(\d{3}[- ]\d\d[- ]\d{4})"};
const re2::LazyRE2 kHexColor = {"#?([[:xdigit:]]{3}){1,2}"};
const re2::LazyRE2 kRgbColor = {R"(rgb\((\s*(1?[1-9]?\d|10\d|2[0-4]\d|25[0-5])\s*,){2})"
                                R"(\s*(1?[1-9]?\d|10\d|2[0-4]\d|25[0-5])\s*\))"};
// A hardware address has 6, 8 or 20 bytes.
const re2::LazyRE2 kMacAddress = {
    R"((?i)[\da-f]{2}((:[\da-f]{2}){5}|(:[\da-f]{2}){7}|(:[\da-f]{2}){19}))"
    R"(|[\da-f]{2}((-[\da-f]{2}){5}|(-[\da-f]{2}){7}|(-[\da-f]{2}){19}))"
    R"(|[\da-f]{4}((\.[\da-f]{4}){2,3}|(\.[\da-f]{4}){9}))"};

bool IsAnyText(absl::string_view /*text*/) { return true; }

bool IsIpv6Text(absl::string_view text) { return Ipv6Address::Parse(text).has_value(); }

// An IPv6 address that ends in dotted form counts too.
bool IsIpv4Text(absl::string_view text) {
  return Ipv4Address::ParseAllowingLeadingZeros(text).has_value() ||
         (absl::StrContains(text, '.') && IsIpv6Text(text));
}

bool IsCidrText(absl::string_view text) {
  static const re2::LazyRE2 kParts = {R"(([^/]+)/0*(\d{1,3}))"};
  std::string address;
  int length = 0;
  if (!MatchesWhole(text, kParts, &address, &length)) return false;
  if (IsIpv6Text(address)) return length <= 128;
  return IsIpv4Text(address) && length <= 32;
}

// A name with no dot may have a dash only as its second character, and the last label of any other
// name has only letters.
bool IsHostnameText(absl::string_view text) {
  static const re2::LazyRE2 kSingleLabel = {R"([\d\pL\pS]-?[\d\pL\pS]*)"};
  static const re2::LazyRE2 kDotted = {R"(([\d\pL\pS]+(-+[\d\pL\pS]+)*\.)+\pL\pL+)"};
  if (text.size() > 255) return false;
  for (const absl::string_view label : absl::StrSplit(text, '.')) {
    if (label.size() > 63) return false;
  }
  return MatchesWhole(text, absl::StrContains(text, '.') ? kDotted : kSingleLabel);
}

// Accepts one mailbox of RFC 5322: "al@example.com" or "Al <al@example.com>".
bool IsEmailText(absl::string_view text) {
  static const RE2* const kMailbox = [] {
    const std::string atom = R"([^\x00-\x20\x7f()<>\[\]:;@\\,."]+)";
    const std::string dotted = atom + R"((\.)" + atom + ")*";
    const std::string quoted = R"("([^"\\\r\n]|\\.)+")";
    const std::string address =
        "(" + dotted + "|" + quoted + ")@[ \t]*(" + dotted + R"(|\[[[:xdigit:]:.]+\]))";
    const std::string comments = R"(([ \t]|\([^()]*\))*)";
    const std::string name = "(" + atom + "|" + quoted + R"(|""|[. \t]|\([^()]*\))*)";
    return new RE2("[ \t]*(" + address + "|" + name + "<" + address + ">)" + comments);
  }();
  return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), *kMailbox);
}

std::string WithoutIsbnSeparators(absl::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == '-' || absl::ascii_isspace(c); });
  return digits;
}

bool IsIsbn10Text(absl::string_view text) {
  static const re2::LazyRE2 kDigits = {R"(\d{9}[\dX])"};
  const std::string digits = WithoutIsbnSeparators(text);
  if (!MatchesWhole(digits, kDigits)) return false;
  int sum = 0;
  for (int i = 0; i < 10; ++i) sum += (i + 1) * (digits[i] == 'X' ? 10 : digits[i] - '0');
  return sum % 11 == 0;
}

bool IsIsbn13Text(absl::string_view text) {
  const std::string digits = WithoutIsbnSeparators(text);
  if (digits.size() != 13 || !absl::c_all_of(digits, absl::ascii_isdigit)) return false;
  int sum = 0;
  for (int i = 0; i < 13; ++i) sum += (i % 2 == 0 ? 1 : 3) * (digits[i] - '0');
  return sum % 10 == 0;
}

bool IsIsbnText(absl::string_view text) { return IsIsbn10Text(text) || IsIsbn13Text(text); }

bool IsCreditCardText(absl::string_view text) {
  static const re2::LazyRE2 kIssuers = {R"(4\d{12}|4\d{15})"                // Visa
                                        R"(|5[1-5]\d{14})"                  // Mastercard
                                        R"(|6011\d{12}|65\d{14})"           // Discover
                                        R"(|3[47]\d{13})"                   // American Express
                                        R"(|30[0-5]\d{11}|3[68]\d{12})"     // Diners Club
                                        R"(|(2131|1800)\d{11}|35\d{14})"};  // JCB
  std::string digits(text);
  std::erase_if(digits, [](char c) { return !absl::ascii_isdigit(c); });
  if (!MatchesWhole(digits, kIssuers)) return false;
  // Luhn's checksum doubles every second digit from the right.
  int sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int weighted = (digits[i] - '0') * ((digits.size() - i) % 2 == 0 ? 2 : 1);
    sum += weighted / 10 + weighted % 10;
  }
  return sum % 10 == 0;
}

bool IsDurationText(absl::string_view text) { return ParseSchemaDuration(text).has_value(); }

constexpr std::pair<absl::string_view, FormatCheck> kFormatChecks[] = {
    {"bsonobjectid", HasShape<kObjectId>},
    {"byte", cel::IsBase64Text},
    {"cidr", IsCidrText},
    {"creditcard", IsCreditCardText},
    {"date", cel::IsDateText},
    {"datetime", cel::IsDateTimeText},
    {"duration", IsDurationText},
    {"email", IsEmailText},
    {"hexcolor", HasShape<kHexColor>},
    {"hostname", IsHostnameText},
    {"ipv4", IsIpv4Text},
    {"ipv6", IsIpv6Text},
    {"isbn", IsIsbnText},
    {"isbn10", IsIsbn10Text},
    {"isbn13", IsIsbn13Text},
    {"mac", HasShape<kMacAddress>},
    {"password", IsAnyText},
    {"rgbcolor", HasShape<kRgbColor>},
    {"ssn", HasShape<kSocialSecurityNumber>},
    {"uri", cel::IsRequestUri},
    {"uuid", cel::IsUuidText},
    {"uuid3", HasShape<kUuid3>},
    {"uuid4", HasShape<kUuid4>},
    {"uuid5", HasShape<kUuid5>},
};

}  // namespace

FormatCheck FindFormatCheck(absl::string_view format) {
  if (format.empty()) return nullptr;
  std::string name(format);
  std::erase(name, '-');
  for (const auto& [known, check] : kFormatChecks) {
    if (known == name) return check;
  }
  return nullptr;
}

}  // namespace pinnace
