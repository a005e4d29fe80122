#include "libs/object/names.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

namespace pinnace {
namespace {

constexpr size_t kMaxLabelBytes = 63;
constexpr size_t kMaxSubdomainBytes = 253;

bool IsLowerOrDigit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

bool IsDnsWord(absl::string_view text) {
  return !text.empty() && IsLowerOrDigit(text.front()) && IsLowerOrDigit(text.back()) &&
         absl::c_all_of(text, [](char c) { return IsLowerOrDigit(c) || c == '-'; });
}

bool IsLabelWord(absl::string_view text) {
  return !text.empty() && absl::ascii_isalnum(text.front()) && absl::ascii_isalnum(text.back()) &&
         absl::c_all_of(text, [](char c) {
           return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
         });
}

}  // namespace

absl::string_view CheckDnsLabel(absl::string_view text) {
  if (text.size() > kMaxLabelBytes) return "must be no more than 63 characters";
  if (IsDnsWord(text)) return {};
  return "a lowercase RFC 1123 label may hold only a-z, 0-9 and '-', with no '-' at either end, "
         "as in 'my-app'";
}

absl::string_view CheckDns1035Label(absl::string_view text) {
  if (text.size() > kMaxLabelBytes) return "must be no more than 63 characters";
  if (IsDnsWord(text) && absl::ascii_islower(text.front())) return {};
  return "a DNS-1035 label may hold only a-z, 0-9 and '-', starts with a letter and does not end "
         "with '-', as in 'my-app'";
}

absl::string_view CheckDnsSubdomain(absl::string_view text) {
  if (text.size() > kMaxSubdomainBytes) return "must be no more than 253 characters";
  for (const absl::string_view word : absl::StrSplit(text, '.')) {
    if (!IsDnsWord(word)) {
      return "a lowercase RFC 1123 subdomain may hold only a-z, 0-9, '-' and '.', with a letter or "
             "digit at each end and around each '.', as in 'my-app' or 'example.com'";
    }
  }
  return {};
}

absl::string_view CheckLabelKey(absl::string_view text) {
  if (const size_t slash = text.find('/'); slash != absl::string_view::npos) {
    if (!CheckDnsSubdomain(text.substr(0, slash)).empty()) {
      return "the prefix before '/' must be a lowercase domain name of at most 253 characters, as "
             "in 'example.com/tier'";
    }
    text.remove_prefix(slash + 1);
  }
  if (text.size() > kMaxLabelBytes) return "name part must be no more than 63 characters";
  if (IsLabelWord(text)) return {};
  return "name part may hold only letters, digits, '-', '_' and '.', with a letter or digit at "
         "each end, as in 'tier' or 'example.com/My_tier'";
}

absl::string_view CheckLabelValue(absl::string_view text) {
  if (text.size() > kMaxLabelBytes) return "must be no more than 63 characters";
  if (text.empty() || IsLabelWord(text)) return {};
  return "a label value may hold only letters, digits, '-', '_' and '.', with a letter or digit at "
         "each end, as in 'v1.2_b', or be empty";
}

}  // namespace pinnace
