#include "libs/cel/functions/kubernetes/text_formats.h"

#include <re2/re2.h>

#include <cstddef>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "libs/cel/functions/standard/time_text.h"

namespace pinnace::cel {

bool IsUuidText(absl::string_view text) {
  static const re2::LazyRE2 kUuid = {"[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}"};
  return RE2::FullMatch({text.data(), text.size()}, *kUuid);
}

bool IsBase64Text(absl::string_view text) {
  if (text.empty() || text.size() % 4 != 0) return false;
  if (!absl::ConsumeSuffix(&text, "==")) absl::ConsumeSuffix(&text, "=");
  return absl::c_all_of(text,
                        [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '/'; });
}

bool IsDateText(absl::string_view text) { return ParseDate(text).has_value(); }

// Kubernetes takes any character for the decimal point, and ignores what follows a second "T".
bool IsDateTimeText(absl::string_view text) {
  static const re2::LazyRE2 kTime = {
      R"((?i)t([01]\d|2[0-3]):[0-5]\d:[0-5]\d([^t\n]\d+)?(z|[+-]\d\d:\d\d)(t.*)?)"};
  constexpr size_t kDateLength = 10;
  const absl::string_view time = absl::ClippedSubstr(text, kDateLength);
  return IsDateText(text.substr(0, kDateLength)) &&
         RE2::FullMatch({time.data(), time.size()}, *kTime);
}

}  // namespace pinnace::cel
