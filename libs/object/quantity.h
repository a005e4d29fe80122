#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace pinnace {

// An amount of a resource, such as "250m", "1.5Gi" or "1e3", held exactly to nine decimals.
//
//   Quantity::Parse("0.5")->ToString()    // "500m"
//   Quantity::Parse("0.5")->MilliValue()  // 500
//
// As in Kubernetes, it remembers whether it was written in binary, decimal or exponent style,
// finer amounts round up, and a binary amount stops at 2^63 - 1.
class Quantity {
 public:
  enum class Style { kDecimal, kBinary, kExponent };

  Quantity() = default;

  static absl::StatusOr<Quantity> Parse(absl::string_view text);
  // For text that has been validated. Anything else gives zero.
  static Quantity ParseOrZero(absl::string_view text);
  static Quantity FromValue(int64_t value, Style style = Style::kDecimal);
  static Quantity FromMilli(int64_t thousandths, Style style = Style::kDecimal);

  // Both round away from zero, and stop at the ends of int64_t.
  int64_t Value() const;
  int64_t MilliValue() const;

  int sign() const { return digits_.empty() ? 0 : negative_ ? -1 : 1; }
  bool IsInteger() const { return exponent_ >= 0; }
  Style style() const { return style_; }
  // Rounded away from zero to a whole number of thousandths.
  Quantity RoundedToMilli() const;
  // The canonical spelling.
  std::string ToString() const;

  friend std::strong_ordering operator<=>(const Quantity& a, const Quantity& b);
  friend bool operator==(const Quantity& a, const Quantity& b) { return (a <=> b) == 0; }

 private:
  Quantity(bool negative, std::string digits, int64_t exponent, Style style);

  Quantity RoundedTo(int64_t exponent) const;
  int64_t ScaledValue(int64_t exponent) const;

  // The amount is digits_ × 10^exponent_. The digits neither start nor end with 0; zero has none.
  bool negative_ = false;
  std::string digits_;
  int64_t exponent_ = 0;
  Style style_ = Style::kDecimal;
};

}  // namespace pinnace
