#include "libs/object/quantity.h"

#include <limits>
#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/base/random.h"

namespace pinnace {
namespace {

TEST(QuantityTest, AddsExactly) {
  const struct {
    const char *a, *b, *want;
  } cases[] = {
      {"999m", "1m", "1"},           {"1Gi", "-1Mi", "1023Mi"}, {"1", "-1k", "-999"},
      {"-1n", "-1", "-1000000001n"}, {"0", "-2k", "-2k"},       {"5", "-5", "0"},
      {"1e2000", "1", "too long"},
  };
  for (const auto& c : cases) {
    const std::optional<Quantity> sum = Quantity::ParseOrZero(c.a).Plus(Quantity::ParseOrZero(c.b));
    EXPECT_EQ(sum ? sum->ToString() : "too long", c.want) << c.a << " + " << c.b;
  }
}

TEST(QuantityTest, IsSpelledCanonically) {
  const struct {
    const char *text, *want;
  } cases[] = {
      {"0", "0"},
      {"-0.0Gi", "0"},
      {"0.5", "500m"},
      {"1000m", "1"},
      {"1500", "1500"},
      {"2000", "2k"},
      {"1.5Gi", "1536Mi"},
      {"1024Mi", "1Gi"},
      {"0.5Ki", "512"},
      {"1.1Ki", "1126400m"},
      {"1e3", "1e3"},
      {"1E4", "10e3"},
      {"1E", "1E"},
      {"12e-1", "1200e-3"},
      {"0.1n", "1n"},
      {"-1.5", "-1500m"},
      {"+.25", "250m"},
      {"1e100000", "10e99999"},
      {"100Ei", "9223372036854775807"},
      {"oops", "refused"},
      {"", "refused"},
      {"1GB", "refused"},
      {"1 Gi", "refused"},
      {"1K", "refused"},
      {"1e", "refused"},
      {"1.2.3", "refused"},
      {"1e99999999999", "refused"},
  };
  for (const auto& row : cases) {
    const absl::StatusOr<Quantity> quantity = Quantity::Parse(row.text);
    EXPECT_EQ(quantity.ok() ? quantity->ToString() : "refused", row.want) << row.text;
  }
}

TEST(QuantityTest, ValuesRoundUpAndSaturate) {
  EXPECT_EQ(Quantity::ParseOrZero("100m").Value(), 1);
  EXPECT_EQ(Quantity::ParseOrZero("1u").MilliValue(), 1);
  EXPECT_EQ(Quantity::ParseOrZero("-2.5").Value(), -3);
  EXPECT_EQ(Quantity::ParseOrZero("128Mi").Value(), 134217728);
  EXPECT_EQ(Quantity::ParseOrZero("1e100000").Value(), std::numeric_limits<int64_t>::max());
}

TEST(QuantityTest, AgreesWithIntegersAndSurvivesItsOwnSpelling) {
  const std::pair<const char*, int64_t> units[] = {{"m", 1},          {"", 1000},
                                                   {"k", 1'000'000},  {"e2", 100'000},
                                                   {"Ki", 1'024'000}, {"Mi", 1'048'576'000}};
  Random random(1);
  const auto draw = [&] {
    const auto& [suffix, millis] = units[random.Below(std::size(units))];
    const auto count = static_cast<int64_t>(random.Below(1 << random.Below(24))) - 5;
    return std::pair(Quantity::ParseOrZero(absl::StrCat(count, suffix)), count * millis);
  };
  for (int i = 0; i < 5000; ++i) {
    const auto [a, a_millis] = draw();
    const auto [b, b_millis] = draw();
    ASSERT_EQ(a.MilliValue(), a_millis);
    ASSERT_TRUE((a <=> b) == (a_millis <=> b_millis)) << a.ToString() << " " << b.ToString();
    ASSERT_EQ(Quantity::ParseOrZero(a.ToString()).MilliValue(), a_millis) << a.ToString();
  }
}

}  // namespace
}  // namespace pinnace
