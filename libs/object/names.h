#pragma once

#include <absl/strings/string_view.h>

// The grammars of Kubernetes' names. Each check returns what is wrong with the text, in words that
// follow "Invalid value: …: ", or an empty view when nothing is.
namespace pinnace {

absl::string_view CheckDnsLabel(absl::string_view text);      // "my-app"; RFC 1123.
absl::string_view CheckDns1035Label(absl::string_view text);  // The same, starting with a letter.
absl::string_view CheckDnsSubdomain(absl::string_view text);  // "my-app.example.com"
absl::string_view CheckLabelKey(absl::string_view text);      // "example.com/My_Key"
absl::string_view CheckLabelValue(absl::string_view text);    // "v1.2_b", or empty.

// Whether a valid address or range is of IPv6.
inline bool IsIpv6(absl::string_view text) { return text.find(':') != absl::string_view::npos; }

}  // namespace pinnace
