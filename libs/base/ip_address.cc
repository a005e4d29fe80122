#include "libs/base/ip_address.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <boost/asio/ip/address_v4.hpp>
#include <boost/asio/ip/address_v6.hpp>
#include <boost/asio/ip/network_v4.hpp>

namespace pinnace {
namespace {

namespace ip = boost::asio::ip;

constexpr int kIpv4Bits = 32;

// Turns "010.000.1.02" into "10.0.1.2".
std::string WithoutLeadingZeros(absl::string_view text) {
  std::string stripped;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool begins_number = stripped.empty() || stripped.back() == '.';
    const bool digit_follows = i + 1 < text.size() && absl::ascii_isdigit(text[i + 1]);
    const bool is_leading_zero = text[i] == '0' && begins_number && digit_follows;
    if (!is_leading_zero) stripped += text[i];
  }
  return stripped;
}

// Returns the first address of the range with this prefix length that holds `address`.
Ipv4Address FirstOfRange(Ipv4Address address, int prefix_length) {
  const ip::network_v4 range(ip::address_v4(address.bits), static_cast<uint16_t>(prefix_length));
  return {range.network().to_uint()};
}

}  // namespace

std::optional<Ipv4Address> Ipv4Address::Parse(absl::string_view text) {
  // Asio would stop at a NUL, and ignore what follows it.
  if (absl::StrContains(text, '\0')) return std::nullopt;
  boost::system::error_code error;
  const ip::address_v4 address = ip::make_address_v4(std::string(text), error);
  if (error) return std::nullopt;
  return Ipv4Address{address.to_uint()};
}

std::optional<Ipv4Address> Ipv4Address::ParseAllowingLeadingZeros(absl::string_view text) {
  return Parse(WithoutLeadingZeros(text));
}

std::string Ipv4Address::ToString() const { return ip::address_v4(bits).to_string(); }

std::optional<Ipv4Range> Ipv4Range::Parse(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  const auto& [address_text, length_text] = parts;
  const std::optional<Ipv4Address> address = Ipv4Address::Parse(address_text);
  if (!address) return std::nullopt;
  int length = 0;
  if (!absl::SimpleAtoi(length_text, &length) || length < 0 || length > kIpv4Bits) {
    return std::nullopt;
  }
  return Ipv4Range{FirstOfRange(*address, length), length};
}

std::string Ipv4Range::ToString() const {
  return absl::StrCat(first.ToString(), "/", prefix_length);
}

bool Ipv4Range::Contains(Ipv4Address address) const {
  return FirstOfRange(address, prefix_length) == first;
}

std::optional<Ipv6Address> Ipv6Address::Parse(absl::string_view text) {
  // Asio would stop at a NUL, and would accept a zone, as in "fe80::1%eth0".
  if (absl::StrContains(text, '\0') || absl::StrContains(text, '%')) return std::nullopt;
  boost::system::error_code error;
  const ip::address_v6 address = ip::make_address_v6(std::string(text), error);
  if (error) return std::nullopt;
  return Ipv6Address{address.to_bytes()};
}

std::string Ipv6Address::ToString() const {
  const std::string text = ip::address_v6(bytes).to_string();
  if (IsV4Mapped() || !absl::StrContains(text, '.')) return text;
  // The system writes ::102:304 in the obsolete form ::1.2.3.4.
  return absl::StrCat("::", absl::Hex(bytes[12] << 8 | bytes[13]), ":",
                      absl::Hex(bytes[14] << 8 | bytes[15]));
}

bool Ipv6Address::IsUnspecified() const { return ip::address_v6(bytes).is_unspecified(); }

bool Ipv6Address::IsLoopback() const { return ip::address_v6(bytes).is_loopback(); }

bool Ipv6Address::IsLinkLocal() const {
  const ip::address_v6 address(bytes);
  return address.is_link_local() || address.is_multicast_link_local();
}

bool Ipv6Address::IsV4Mapped() const { return ip::address_v6(bytes).is_v4_mapped(); }

}  // namespace pinnace
