// Kubernetes' functions on IP addresses and CIDR ranges. Both refuse leading zeros, zones, and IPv4
// addresses that are mapped into IPv6.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/ip_address.h"
#include "libs/base/text.h"
#include "libs/cel/functions/libraries.h"

namespace pinnace::cel {
namespace {

struct Address {
  int bits() const { return is_v4 ? 32 : 128; }

  // Returns the address with each bit after the first `length` cleared.
  Address Masked(int length) const {
    Address masked = *this;
    for (uint8_t& byte : masked.bytes) {
      byte &= static_cast<uint8_t>(0xFF00 >> std::clamp(length, 0, 8));
      length -= 8;
    }
    return masked;
  }

  std::string ToString() const {
    if (!is_v4) return Ipv6Address{bytes}.ToString();
    return Ipv4Address::Of(bytes[0], bytes[1], bytes[2], bytes[3]).ToString();
  }

  friend bool operator==(const Address&, const Address&) = default;

  bool is_v4 = false;
  std::array<uint8_t, 16> bytes{};  // An IPv4 address has the first four.
};

struct Prefix {
  bool Contains(const Address& other) const {
    return other.Masked(length) == address.Masked(length);
  }

  friend bool operator==(const Prefix&, const Prefix&) = default;

  Address address;  // It keeps the bits after the prefix.
  int length = 0;
};

std::optional<Address> ParseAddress(absl::string_view text) {
  if (const std::optional<Ipv4Address> v4 = Ipv4Address::Parse(text)) {
    Address address = {.is_v4 = true};
    for (int i = 0; i < 4; ++i) address.bytes[i] = static_cast<uint8_t>(v4->bits >> (24 - 8 * i));
    return address;
  }
  const std::optional<Ipv6Address> v6 = Ipv6Address::Parse(text);
  if (!v6 || v6->IsV4Mapped()) return std::nullopt;
  return Address{.bytes = v6->bytes};
}

std::optional<Prefix> ParsePrefix(absl::string_view text) {
  const absl::string_view before_slash = text.substr(0, text.find('/'));
  const absl::string_view digits = absl::ClippedSubstr(text, before_slash.size() + 1);
  const std::optional<Address> address = ParseAddress(before_slash);
  int length = 0;
  if (!address || !absl::SimpleAtoi(digits, &length) || absl::StrCat(length) != digits ||
      length < 0 || length > address->bits()) {
    return std::nullopt;
  }
  return Prefix{*address, length};
}

template <typename T, const Type& kType>
struct Boxed final : Opaque {
  explicit Boxed(const T& value) : value(value) {}

  const Type& type() const override { return kType; }
  Value Equals(const Opaque& other) const override {
    return Value::Bool(value == static_cast<const Boxed&>(other).value);
  }

  const T value;
};
using IpValue = Boxed<Address, kIpType>;
using CidrValue = Boxed<Prefix, kCidrType>;

const Address& AddressOf(Value ip) { return static_cast<const IpValue&>(ip.opaque()).value; }
const Prefix& PrefixOf(Value cidr) { return static_cast<const CidrValue&>(cidr.opaque()).value; }

// ToIp() and ToCidr() parse a string, and return a value that is parsed already as it is.
Value ToIp(Value text, Context& context) {
  if (!text.is(Kind::kString)) return text;
  const std::optional<Address> address = ParseAddress(text.text());
  if (!address) return context.NewError(QuotedExcerpt(text.text()) + " is not an IP address");
  return Value::Of(context.New<IpValue>(*address));
}

Value ToCidr(Value text, Context& context) {
  if (!text.is(Kind::kString)) return text;
  const std::optional<Prefix> prefix = ParsePrefix(text.text());
  if (!prefix) return context.NewError(QuotedExcerpt(text.text()) + " is not a CIDR range");
  return Value::Of(context.New<CidrValue>(*prefix));
}

bool IsUnspecified(const Address& ip) { return ip == ip.Masked(0); }

bool IsLoopback(const Address& ip) {
  return ip.is_v4 ? ip.bytes[0] == 127 : Ipv6Address{ip.bytes}.IsLoopback();
}

bool IsMulticast(const Address& ip) {
  return ip.is_v4 ? ip.bytes[0] >> 4 == 0xE : ip.bytes[0] == 0xFF;
}

bool IsLinkLocalMulticast(const Address& ip) {
  if (ip.is_v4) return ip.bytes[0] == 224 && ip.bytes[1] == 0 && ip.bytes[2] == 0;
  return IsMulticast(ip) && Ipv6Address{ip.bytes}.IsLinkLocal();
}

bool IsLinkLocalUnicast(const Address& ip) {
  if (ip.is_v4) return ip.bytes[0] == 169 && ip.bytes[1] == 254;
  return !IsMulticast(ip) && Ipv6Address{ip.bytes}.IsLinkLocal();
}

bool IsGlobalUnicast(const Address& ip) {
  constexpr Address kBroadcast = {.is_v4 = true, .bytes = {255, 255, 255, 255}};
  return ip != kBroadcast && !IsUnspecified(ip) && !IsLoopback(ip) && !IsMulticast(ip) &&
         !IsLinkLocalUnicast(ip);
}

template <bool (*Holds)(const Address&)>
Value TestAddress(const Call& call) {
  return Value::Bool(Holds(AddressOf(call[0])));
}

Value IsCanonical(const Call& call) {
  const Value ip = ToIp(call[0], call.context);
  return ip.is_error() ? ip : Value::Bool(AddressOf(ip).ToString() == call[0].text());
}

Value ContainsIp(const Call& call) {
  const Value ip = ToIp(call[1], call.context);
  return ip.is_error() ? ip : Value::Bool(PrefixOf(call[0]).Contains(AddressOf(ip)));
}

Value ContainsCidr(const Call& call) {
  const Value cidr = ToCidr(call[1], call.context);
  if (cidr.is_error()) return cidr;
  const Prefix& outer = PrefixOf(call[0]);
  const Prefix& inner = PrefixOf(cidr);
  return Value::Bool(outer.length <= inner.length && outer.Contains(inner.address));
}

Value MaskedCidr(const Call& call) {
  const auto& [address, length] = PrefixOf(call[0]);
  return Value::Of(call.context.New<CidrValue>(Prefix{address.Masked(length), length}));
}

Value StringOfCidr(const Call& call) {
  const auto& [address, length] = PrefixOf(call[0]);
  return call.context.NewString(absl::StrCat(address.ToString(), "/", length));
}

constexpr CostRule kCanonicalCost = {
    [](Operands operands) {
      return CallEstimate{Scale(operands[0].size.max, 2 * kCostPerCharacter)};
    },
    [](const Call& call) { return Traversal(2 * ActualSize(call[0])); },
};

// The cost of comparing a prefix of so many bytes with an address or, if kOfRange, with a range.
template <bool kOfRange>
uint64_t ContainmentCost(uint64_t bytes) {
  return Traversal(2 * bytes) + (kOfRange ? Traversal(bytes) + 1 : 0);
}

template <bool kOfRange, bool kParses>
constexpr CostRule kContainmentCost = {
    [](Operands operands) {
      return CallEstimate{ContainmentCost<kOfRange>(sizeof(Address::bytes)) +
                          (kParses ? Traversal(operands[1].size.max) : 0)};
    },
    [](const Call& call) {
      return ContainmentCost<kOfRange>((PrefixOf(call[0]).length + 7) / 8) +
             (kParses ? Traversal(ActualSize(call[1])) : 0);
    },
};

void AddAddressFunctions(FunctionTable& table) {
  table.Add(
      "ip(string) -> IP", [](const Call& call) { return ToIp(call[0], call.context); },
      kParseStringCost);
  table.Add(
      "isIP(string) -> bool",
      [](const Call& call) { return Value::Bool(ParseAddress(call[0].text()).has_value()); },
      kParseStringCost);
  table.Add("ip::isCanonical(string) -> bool", IsCanonical, kCanonicalCost);
  table.Add("string(IP) -> string",
            [](const Call& call) { return call.context.NewString(AddressOf(call[0]).ToString()); });
  table.Add("IP.family() -> int",
            [](const Call& call) { return Value::Int(AddressOf(call[0]).is_v4 ? 4 : 6); });
  table.Add("IP.isUnspecified() -> bool", TestAddress<IsUnspecified>);
  table.Add("IP.isLoopback() -> bool", TestAddress<IsLoopback>);
  table.Add("IP.isLinkLocalMulticast() -> bool", TestAddress<IsLinkLocalMulticast>);
  table.Add("IP.isLinkLocalUnicast() -> bool", TestAddress<IsLinkLocalUnicast>);
  table.Add("IP.isGlobalUnicast() -> bool", TestAddress<IsGlobalUnicast>);
}

void AddRangeFunctions(FunctionTable& table) {
  table.Add(
      "cidr(string) -> CIDR", [](const Call& call) { return ToCidr(call[0], call.context); },
      kParseStringCost);
  table.Add(
      "isCIDR(string) -> bool",
      [](const Call& call) { return Value::Bool(ParsePrefix(call[0].text()).has_value()); },
      kParseStringCost);
  table.Add("string(CIDR) -> string", StringOfCidr);
  table.Add("CIDR.masked() -> CIDR", MaskedCidr);
  table.Add("CIDR.prefixLength() -> int",
            [](const Call& call) { return Value::Int(PrefixOf(call[0]).length); });
  table.Add("CIDR.ip() -> IP", [](const Call& call) {
    return Value::Of(call.context.New<IpValue>(PrefixOf(call[0]).address));
  });
  table.Add("CIDR.containsIP(string) -> bool", ContainsIp,
            kContainmentCost</*kOfRange=*/false, /*kParses=*/true>);
  table.Add("CIDR.containsIP(IP) -> bool", ContainsIp,
            kContainmentCost</*kOfRange=*/false, /*kParses=*/false>);
  table.Add("CIDR.containsCIDR(string) -> bool", ContainsCidr,
            kContainmentCost</*kOfRange=*/true, /*kParses=*/true>);
  table.Add("CIDR.containsCIDR(CIDR) -> bool", ContainsCidr,
            kContainmentCost</*kOfRange=*/true, /*kParses=*/false>);
}

}  // namespace

void AddIpFunctions(FunctionTable& table) {
  AddAddressFunctions(table);
  AddRangeFunctions(table);
}

}  // namespace pinnace::cel
