#include "services/kubelet-agent/network/ipv4.h"

#include <arpa/inet.h>

#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace pinnace::kubelet_agent {
namespace {

uint32_t MaskOf(int prefix_length) {
  return prefix_length == 0 ? 0 : ~uint32_t{0} << (32 - prefix_length);
}

}  // namespace

std::optional<Ipv4> Ipv4::Parse(absl::string_view text) {
  in_addr address{};
  if (inet_pton(AF_INET, std::string(text).c_str(), &address) != 1) return std::nullopt;
  return Ipv4{ntohl(address.s_addr)};
}

std::string Ipv4::ToString() const {
  return absl::StrCat(bits >> 24, ".", (bits >> 16) & 255, ".", (bits >> 8) & 255, ".", bits & 255);
}

std::optional<Ipv4Range> Ipv4Range::Parse(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  const std::optional<Ipv4> address = Ipv4::Parse(parts.first);
  int length = 0;
  if (!address || !absl::SimpleAtoi(parts.second, &length) || length < 0 || length > 32) {
    return std::nullopt;
  }
  return Ipv4Range{{address->bits & MaskOf(length)}, length};
}

std::string Ipv4Range::ToString() const {
  return absl::StrCat(first.ToString(), "/", prefix_length);
}

bool Ipv4Range::Contains(Ipv4 address) const {
  return (address.bits & MaskOf(prefix_length)) == first.bits;
}

}  // namespace pinnace::kubelet_agent
