#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

// IP addresses as plain values. Asio reads and writes their text, but only ip_address.cc includes
// it, as it is slow to compile.
//
//   Ipv4Range::Parse("10.244.1.7/24")->ToString()                    // "10.244.1.0/24"
//   kIpv4Loopback.Contains(*Ipv4Address::Parse("127.0.0.11"))        // true
//
// The address must fill the text: white space, brackets, a zone or a NUL makes it invalid.
namespace pinnace {

struct Ipv4Address {
  uint32_t bits = 0;  // In the host's byte order.

  static constexpr Ipv4Address Of(uint8_t first, uint8_t second, uint8_t third, uint8_t fourth) {
    return {uint32_t{first} << 24 | uint32_t{second} << 16 | uint32_t{third} << 8 | fourth};
  }

  // Reads four decimal numbers with dots between them. Leading zeros are refused, since some
  // programs take them for octal.
  static std::optional<Ipv4Address> Parse(absl::string_view text);
  // Like Parse(), but reads "010" as 10, as Kubernetes does in its older fields.
  static std::optional<Ipv4Address> ParseAllowingLeadingZeros(absl::string_view text);
  std::string ToString() const;

  friend auto operator<=>(const Ipv4Address&, const Ipv4Address&) = default;
};

// A CIDR block, such as 10.244.1.0/24.
struct Ipv4Range {
  Ipv4Address first;  // Its bits after the prefix are zero.
  int prefix_length = 32;

  // Reads ADDRESS/LENGTH, and clears the address's bits after the prefix.
  static std::optional<Ipv4Range> Parse(absl::string_view text);
  std::string ToString() const;

  bool Contains(Ipv4Address address) const;
  bool Overlaps(Ipv4Range other) const { return Contains(other.first) || other.Contains(first); }

  friend auto operator<=>(const Ipv4Range&, const Ipv4Range&) = default;
};

inline constexpr Ipv4Range kIpv4Loopback = {Ipv4Address::Of(127, 0, 0, 0), 8};

// An IPv4 address and a port.
struct Ipv4Port {
  Ipv4Address address;
  uint16_t port = 0;

  friend auto operator<=>(const Ipv4Port&, const Ipv4Port&) = default;
};

struct Ipv6Address {
  std::array<uint8_t, 16> bytes{};  // In network order.

  static std::optional<Ipv6Address> Parse(absl::string_view text);
  std::string ToString() const;  // The canonical form of RFC 5952.

  bool IsUnspecified() const;  // ::
  bool IsLoopback() const;     // ::1
  bool IsLinkLocal() const;    // fe80::/10, or multicast with the scope of a link, as in ff02::1
  bool IsV4Mapped() const;     // ::ffff:0:0/96
};

}  // namespace pinnace
