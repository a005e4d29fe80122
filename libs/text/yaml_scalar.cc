#include "libs/text/yaml_scalar.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/text/unicode.h"

namespace pinnace {
namespace {

Json StringOf(absl::string_view text) { return boost::json::string(text.data(), text.size()); }

// Resolves the words for null, true, false, infinity and NaN. Returns nothing for any other text.
std::optional<Json> ResolveWord(absl::string_view text) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (text.size() > 5) return std::nullopt;
  if (IsOneOf(text, {"", "~", "null", "Null", "NULL"})) return Json();
  if (IsOneOf(text, {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"})) {
    return Json(true);
  }
  if (IsOneOf(text, {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"})) {
    return Json(false);
  }
  if (IsOneOf(text, {".nan", ".NaN", ".NAN"})) return Json(std::nan(""));
  if (IsOneOf(text, {".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"})) return Json(kInfinity);
  if (IsOneOf(text, {"-.inf", "-.Inf", "-.INF"})) return Json(-kInfinity);
  return std::nullopt;
}

// Resolves Go's integer literals: 10, 0x1F, 0o17, 017 and 0b11, with a sign or without.
std::optional<Json> ResolveInteger(absl::string_view text) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  if (!negative) absl::ConsumePrefix(&text, "+");
  int base = 10;
  if (text.size() > 1 && text[0] == '0') {
    const char letter = absl::ascii_tolower(text[1]);
    base = 8;
    if (letter == 'x') base = 16;
    if (letter == 'b') base = 2;
    if (letter == 'x' || letter == 'b' || letter == 'o') text.remove_prefix(2);
  }
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), magnitude, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  if (negative && magnitude > uint64_t{1} << 63) return std::nullopt;
  if (negative) return Json(static_cast<int64_t>(-magnitude));
  return std::in_range<int64_t>(magnitude) ? Json(static_cast<int64_t>(magnitude))
                                           : Json(magnitude);
}

std::optional<Json> ResolveFloat(absl::string_view text) {
  double number = 0;
  if (text.find_first_not_of("0123456789+-.eE") != absl::string_view::npos ||
      !absl::SimpleAtod(text, &number) || !std::isfinite(number)) {
    return std::nullopt;
  }
  return Json(number);
}

// Returns the value of a scalar that has no quotes, or nothing if it is a string.
std::optional<Json> ResolvePlain(absl::string_view text) {
  if (std::optional<Json> word = ResolveWord(text)) return word;
  if (text[0] != '.' && text[0] != '+' && text[0] != '-' && !absl::ascii_isdigit(text[0])) {
    return std::nullopt;
  }
  if (absl::StartsWith(text, "._")) return std::nullopt;
  const std::string digits = absl::StrReplaceAll(text, {{"_", ""}});
  if (std::optional<Json> integer = ResolveInteger(digits)) return integer;
  return ResolveFloat(digits);
}

// Whether `text` is like 2024-05-01, with or without a time, or like 12:30:45.
bool LooksLikeTime(absl::string_view text) {
  const size_t digits = text.find_first_not_of("0123456789");
  if (digits == 4 && text[4] == '-') {
    return std::count(text.begin(), text.end(), '-') >= 2 &&
           text.find_first_not_of("0123456789-:.+TtZ ") == absl::string_view::npos;
  }
  if (!absl::ConsumePrefix(&text, "-")) absl::ConsumePrefix(&text, "+");
  return !text.empty() && absl::ascii_isdigit(text[0]) && absl::StrContains(text, ':') &&
         text.find_first_not_of("0123456789_:.") == absl::string_view::npos &&
         text.find('.') > text.rfind(':');
}

bool FitsTag(const Json& value, YamlTag tag) {
  switch (tag) {
    case YamlTag::kNull:
      return value.is_null();
    case YamlTag::kBool:
      return value.is_bool();
    case YamlTag::kInt:
      return value.is_number() && !value.is_double();
    case YamlTag::kFloat:
      return value.is_number();
    default:
      return false;
  }
}

}  // namespace

YamlTag TagOfScalar(const char* tag, bool plain) {
  if (tag == nullptr) return plain ? YamlTag::kNone : YamlTag::kString;
  absl::string_view name = tag;
  if (!absl::ConsumePrefix(&name, "tag:yaml.org,2002:")) return YamlTag::kString;
  if (name == "null") return YamlTag::kNull;
  if (name == "bool") return YamlTag::kBool;
  if (name == "int") return YamlTag::kInt;
  if (name == "float") return YamlTag::kFloat;
  if (name == "binary") return YamlTag::kBinary;
  return name == "merge" ? YamlTag::kMerge : YamlTag::kString;
}

absl::StatusOr<Json> ResolveScalar(absl::string_view text, YamlTag tag) {
  if (tag == YamlTag::kString || tag == YamlTag::kMerge) return StringOf(text);
  if (tag == YamlTag::kBinary) {
    std::string bytes;
    if (absl::Base64Unescape(text, &bytes)) return StringOf(ReplaceInvalidUtf8(bytes));
    return absl::InvalidArgumentError("a !!binary value is not base64");
  }
  std::optional<Json> value = ResolvePlain(text);
  if (tag == YamlTag::kNone) return value.has_value() ? *std::move(value) : StringOf(text);
  if (value.has_value() && FitsTag(*value, tag)) return *std::move(value);
  return absl::InvalidArgumentError("a value is not of the type that its !!tag names");
}

absl::StatusOr<std::string> KeyOfScalar(const Json& scalar) {
  if (scalar.is_string()) return std::string(View(scalar.get_string()));
  if (scalar.is_null() || scalar.is_uint64()) {
    return absl::InvalidArgumentError("a key is null or too large a number; put it in quotes");
  }
  if (!scalar.is_double()) return WriteJson(scalar);
  const double number = scalar.get_double();
  if (std::isnan(number)) return ".nan";
  if (std::abs(number) > std::numeric_limits<float>::max()) return number > 0 ? ".inf" : "-.inf";
  // Kubernetes spells such a key with the precision of a float.
  char text[32];
  const std::to_chars_result result =
      std::to_chars(text, std::end(text), static_cast<float>(number), std::chars_format::general);
  return std::string(text, result.ptr);
}

bool NeedsQuotes(absl::string_view text) {
  return text == "<<" || ResolvePlain(text).has_value() || LooksLikeTime(text);
}

}  // namespace pinnace
