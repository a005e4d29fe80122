#include "libs/checks/checks.h"

#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/ip_address.h"
#include "libs/base/text.h"
#include "libs/object/encode.h"
#include "libs/object/equality.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

bool IsNumberUpTo(absl::string_view text, int max) {
  int number = 0;
  return absl::c_all_of(text, absl::ascii_isdigit) && absl::SimpleAtoi(text, &number) &&
         number <= max;
}

}  // namespace

absl::string_view CheckPortName(absl::string_view text) {
  constexpr size_t kMaxPortNameBytes = 15;
  if (text.size() > kMaxPortNameBytes) return "a port's name has at most 15 characters";
  const auto allowed = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-';
  };
  if (!absl::c_all_of(text, allowed)) {
    return "a port's name may hold only lower-case letters, digits and '-'";
  }
  if (absl::c_none_of(text, absl::ascii_islower)) {
    return "a port's name needs a letter; write a port's number without quotes";
  }
  if (text.front() == '-' || text.back() == '-' || absl::StrContains(text, "--")) {
    return "each '-' in a port's name must stand between letters or digits";
  }
  return {};
}

absl::string_view CheckDataKey(absl::string_view text) {
  constexpr size_t kMaxKeyBytes = 253;
  if (text.size() > kMaxKeyBytes) return "a key has at most 253 characters";
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (text.empty() || !absl::c_all_of(text, allowed)) {
    return "a key is made of letters, digits, '-', '_' and '.'";
  }
  if (text == "." || absl::StartsWith(text, "..")) return "a key may not be '.' or start with '..'";
  return {};
}

absl::string_view CheckIp(absl::string_view text) {
  const bool is_address = IsIpv6(text) ? Ipv6Address::Parse(text).has_value()
                                       : Ipv4Address::ParseAllowingLeadingZeros(text).has_value();
  if (is_address) return {};
  return "must be an IP address, such as 10.0.0.1 or fd00::1";
}

absl::string_view CheckCidr(absl::string_view text) {
  const size_t slash = text.find('/');
  if (slash != absl::string_view::npos && CheckIp(text.substr(0, slash)).empty() &&
      IsNumberUpTo(text.substr(slash + 1), IsIpv6(text) ? 128 : 32)) {
    return {};
  }
  return "must be an address and a prefix length, such as 10.244.1.0/24";
}

bool IsAmbiguousIp(absl::string_view text) {
  if (IsIpv6(text)) return absl::StartsWithIgnoreCase(text, "::ffff:");
  for (absl::string_view part : absl::StrSplit(text, absl::ByAnyChar("./"))) {
    if (part.size() > 1 && part.front() == '0') return true;
  }
  return false;
}

absl::string_view CheckPathSegment(absl::string_view text) {
  const bool valid = text != "." && text != ".." && text.find_first_of("/%") == text.npos;
  return valid ? "" : "must not be '.' or '..', or hold '/' or '%'";
}

absl::string_view CheckNoBacksteps(absl::string_view path) {
  for (absl::string_view segment : absl::StrSplit(path, '/')) {
    if (segment == "..") return "a path here may not contain '..'";
  }
  return {};
}

absl::string_view CheckDescendingPath(absl::string_view path) {
  if (absl::StartsWith(path, "/")) {
    return "must be a relative path; drop the leading '/'";
  }
  return CheckNoBacksteps(path);
}

bool ValidateText(absl::string_view text, TextCheck check, const FieldPath& path,
                  FieldErrors& errors) {
  const absl::string_view problem = check(text);
  if (!problem.empty()) errors.Invalid(path, text, problem);
  return problem.empty();
}

bool ValidatePrefix(absl::string_view prefix, TextCheck check, const FieldPath& path,
                    FieldErrors& errors) {
  const bool ends_with_dash = prefix.size() > 1 && prefix.back() == '-';
  if (!ends_with_dash) return ValidateText(prefix, check, path, errors);
  // Like Kubernetes, put one letter in place of the dash and of the character before it.
  absl::InlinedVector<char, 64> masked(prefix.begin(), prefix.end() - 1);
  masked.back() = 'a';
  const absl::string_view problem = check({masked.data(), masked.size()});
  if (!problem.empty()) errors.Invalid(path, prefix, problem);
  return problem.empty();
}

bool ValidatePresent(absl::string_view text, const FieldPath& path, FieldErrors& errors) {
  if (text.empty()) errors.Required(path);
  return !text.empty();
}

bool ValidateRequiredText(absl::string_view text, TextCheck check, const FieldPath& path,
                          FieldErrors& errors) {
  return ValidatePresent(text, path, errors) && ValidateText(text, check, path, errors);
}

bool ValidateChoice(absl::string_view text, Choices choices, const FieldPath& path,
                    FieldErrors& errors) {
  if (IsOneOf(text, choices)) return true;
  errors.NotSupported(path, text, std::vector<absl::string_view>(choices));
  return false;
}

bool ValidateRequiredChoice(absl::string_view text, Choices choices, const FieldPath& path,
                            FieldErrors& errors) {
  return ValidatePresent(text, path, errors) && ValidateChoice(text, choices, path, errors);
}

bool ValidateUnique(absl::string_view text, NameSet& seen, const FieldPath& path,
                    FieldErrors& errors) {
  const bool is_new = seen.insert(text).second;
  if (!is_new) errors.Duplicate(path, text);
  return is_new;
}

bool ValidateNotNegative(int64_t value, const FieldPath& path, FieldErrors& errors) {
  if (value < 0) errors.Invalid(path, value, "must not be negative");
  return value >= 0;
}

bool ValidateRange(int64_t value, int64_t min, int64_t max, const FieldPath& path,
                   FieldErrors& errors) {
  if (value >= min && value <= max) return true;
  errors.Invalid(path, value, absl::StrCat("must be from ", min, " to ", max));
  return false;
}

bool ValidatePortNumber(int64_t port, const FieldPath& path, FieldErrors& errors) {
  return ValidateRange(port, 1, 65535, path, errors);
}

bool ValidateUnchanged(bool unchanged, const FieldPath& path, FieldErrors& errors) {
  if (!unchanged) {
    errors.Invalid(path, "field is immutable; to change it, delete the object and create it again");
  }
  return unchanged;
}

bool ValidateTime(const google::protobuf::Timestamp& time, const FieldPath& path,
                  FieldErrors& errors) {
  constexpr int64_t kStartOfYear0 = -62167219200;
  constexpr int64_t kEndOfYear9999 = 253402300799;
  if (time.seconds() < kStartOfYear0 || time.seconds() > kEndOfYear9999) {
    errors.Invalid(path, time.seconds(), "must be seconds since 1970, within the years 0 to 9999");
    return false;
  }
  return ValidateRange(time.nanos(), 0, 999'999'999, path.Child("nanos"), errors);
}

std::optional<Quantity> ValidateQuantity(const google::protobuf::StringValue& text,
                                         const FieldPath& path, FieldErrors& errors) {
  absl::StatusOr<Quantity> quantity = Quantity::Parse(text.value());
  if (quantity.ok()) return *std::move(quantity);
  errors.Invalid(path, text.value(), "must be a quantity, such as 250m, 2 or 512Mi");
  return std::nullopt;
}

}  // namespace pinnace
