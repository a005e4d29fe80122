#include "libs/base/ip_address.h"

#include <optional>
#include <string>

#include <gtest/gtest.h>

namespace pinnace {
namespace {

template <typename Parsed>
std::string TextOrRefused(const std::optional<Parsed>& parsed) {
  return parsed ? parsed->ToString() : "refused";
}

TEST(Ipv4AddressTest, AllowsLeadingZerosOnlyWhenAsked) {
  const struct {
    std::string text;
    std::string strict;
    std::string lenient;
  } cases[] = {
      {"10.96.0.100", "10.96.0.100", "10.96.0.100"},
      {"0.0.0.0", "0.0.0.0", "0.0.0.0"},
      {"255.255.255.255", "255.255.255.255", "255.255.255.255"},
      {"010.096.000.0000000101", "refused", "10.96.0.101"},
      {"10.0.0.0256", "refused", "refused"},
      {"", "refused", "refused"},
      {"10.0.1", "refused", "refused"},
      {"10.0..1", "refused", "refused"},
      {"10.0.0.1.", "refused", "refused"},
      {"10.0.0.1.2", "refused", "refused"},
      {"10.0.0.+1", "refused", "refused"},
      {"0x0a.0.0.1", "refused", "refused"},
      {" 10.0.0.1", "refused", "refused"},
      {std::string("10.0.0.1") + '\0', "refused", "refused"},
      {"::ffff:10.0.0.1", "refused", "refused"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.text);
    EXPECT_EQ(TextOrRefused(Ipv4Address::Parse(c.text)), c.strict);
    EXPECT_EQ(TextOrRefused(Ipv4Address::ParseAllowingLeadingZeros(c.text)), c.lenient);
  }
  EXPECT_EQ(Ipv4Address::Of(192, 0, 2, 1).ToString(), "192.0.2.1");
}

TEST(Ipv4RangeTest, ClearsTheBitsAfterThePrefix) {
  const struct {
    std::string text;
    std::string want;
  } cases[] = {
      {"10.244.1.0/24", "10.244.1.0/24"},  {"10.244.1.200/25", "10.244.1.128/25"},
      {"10.244.1.7/32", "10.244.1.7/32"},  {"10.244.1.7/0", "0.0.0.0/0"},
      {"10.244.1.0/024", "10.244.1.0/24"}, {"10.244.1.0/33", "refused"},
      {"10.244.1.0/-1", "refused"},        {"10.244.1.0", "refused"},
      {"010.244.1.0/24", "refused"},       {"fd00::/8", "refused"},
  };
  for (const auto& c : cases) EXPECT_EQ(TextOrRefused(Ipv4Range::Parse(c.text)), c.want) << c.text;
}

TEST(Ipv4RangeTest, OverlapsWhatItHoldsOrIsHeldBy) {
  const Ipv4Range range = *Ipv4Range::Parse("10.244.1.0/24");
  const struct {
    std::string other;
    bool want;
  } cases[] = {
      {"10.244.1.255/32", true}, {"10.244.2.0/32", false}, {"10.244.0.0/24", false},
      {"10.244.0.0/16", true},   {"0.0.0.0/0", true},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(range.Overlaps(*Ipv4Range::Parse(c.other)), c.want) << c.other;
  }
}

std::string Ipv6ClassOf(const std::string& text) {
  const std::optional<Ipv6Address> address = Ipv6Address::Parse(text);
  if (!address) return "refused";
  if (address->IsUnspecified()) return "unspecified";
  if (address->IsLoopback()) return "loopback";
  if (address->IsLinkLocal()) return "link-local";
  return address->IsV4Mapped() ? "v4-mapped" : "ordinary";
}

TEST(Ipv6AddressTest, KnowsTheSpecialRanges) {
  const struct {
    std::string text;
    std::string want;
  } cases[] = {
      {"2001:DB8::0001", "ordinary"},
      {"::", "unspecified"},
      {"0:0::1", "loopback"},
      {"febf::1", "link-local"},
      {"ff12::1", "link-local"},
      {"ff05::1", "ordinary"},
      {"::ffff:10.0.0.1", "v4-mapped"},
      {"10.0.0.1", "refused"},
      {"[::1]", "refused"},
      {"fe80::1%1", "refused"},
      {"1::2::3", "refused"},
      {std::string("::1") + '\0', "refused"},
  };
  for (const auto& c : cases) EXPECT_EQ(Ipv6ClassOf(c.text), c.want) << c.text;
}

}  // namespace
}  // namespace pinnace
