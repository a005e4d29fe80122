#pragma once

#include <absl/strings/string_view.h>

// Checks of the syntax of Kubernetes' names. Each returns what is wrong with the text, in words
// that follow "Invalid value: …: ", or an empty view if the text is valid.
namespace pinnace {

absl::string_view CheckDnsLabel(absl::string_view text);      // "my-app"; RFC 1123.
absl::string_view CheckDns1035Label(absl::string_view text);  // A DNS label led by a letter.
absl::string_view CheckDnsSubdomain(absl::string_view text);  // "my-app.example.com"
absl::string_view CheckLabelKey(absl::string_view text);      // "example.com/My_Key"
absl::string_view CheckLabelValue(absl::string_view text);    // "v1.2_b", or empty.

// Whether an IP address or CIDR range, which must be valid, is an IPv6 one.
inline bool IsIpv6(absl::string_view text) { return text.find(':') != absl::string_view::npos; }

}  // namespace pinnace
