#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

namespace pinnace::kubelet_agent {

struct Ipv4 {
  uint32_t bits = 0;

  // Takes only the dotted form, with no leading zeros.
  static std::optional<Ipv4> Parse(absl::string_view text);
  std::string ToString() const;

  friend auto operator<=>(const Ipv4&, const Ipv4&) = default;
};

// "10.244.1.0/24".
struct Ipv4Range {
  Ipv4 first;
  int prefix_length = 32;

  // Clears the bits after the prefix.
  static std::optional<Ipv4Range> Parse(absl::string_view text);
  std::string ToString() const;

  bool Contains(Ipv4 address) const;
  bool Overlaps(Ipv4Range other) const { return Contains(other.first) || other.Contains(first); }

  friend auto operator<=>(const Ipv4Range&, const Ipv4Range&) = default;
};

// An address and a port.
struct Ipv4Port {
  Ipv4 address;
  uint16_t port = 0;

  friend auto operator<=>(const Ipv4Port&, const Ipv4Port&) = default;
};

}  // namespace pinnace::kubelet_agent
