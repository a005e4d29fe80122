#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace pinnace {

// An amount of a resource, such as "250m", "1.5Gi" or "1e3", held exactly to nine decimals.
//
//   Quantity::Parse("0.5")->ToString()    // "500m"
//   Quantity::Parse("0.5")->MilliValue()  // 500
//
// As in Kubernetes, a quantity remembers whether it was written in binary, decimal or exponent
// style. Amounts finer than nine decimals round up, and a binary amount is capped at 2^63 - 1.
class Quantity {
 public:
  enum class Style { kDecimal, kBinary, kExponent };

  Quantity() = default;

  static absl::StatusOr<Quantity> Parse(absl::string_view text);
  // Parses text that has been validated. Returns zero if the text is not a quantity after all.
  static Quantity ParseOrZero(absl::string_view text);
  static Quantity FromValue(int64_t value, Style style = Style::kDecimal);
  static Quantity FromMilli(int64_t thousandths, Style style = Style::kDecimal);

  // Value() and MilliValue() round away from zero, and are capped at the range of int64_t.
  int64_t Value() const;
  int64_t MilliValue() const;

  // Returns -1, 0 or 1.
  int sign() const {
    if (digits_.empty()) return 0;
    return negative_ ? -1 : 1;
  }
  bool IsInteger() const { return exponent_ >= 0; }
  Style style() const { return style_; }
  size_t digit_count() const { return digits_.size(); }  // The significant digits.
  // Returns the power of ten of the first significant digit: 3 for 1Ki, and -1 for 250m.
  int64_t OrderOfMagnitude() const { return std::ssize(digits_) + exponent_ - 1; }
  // Returns the amount rounded away from zero to a whole number of thousandths.
  Quantity RoundedToMilli() const;
  // Returns the double nearest to the amount in units of 10^exponent.
  double InUnitsOf(int64_t exponent) const;
  Quantity Negated() const { return {!negative_, digits_, exponent_, style_}; }
  // Returns the exact sum in this quantity's style, or nothing if it would have over 1000 digits.
  std::optional<Quantity> Plus(const Quantity& other) const;
  // Returns the canonical spelling.
  std::string ToString() const;

  friend std::strong_ordering operator<=>(const Quantity& a, const Quantity& b);
  friend bool operator==(const Quantity& a, const Quantity& b) { return (a <=> b) == 0; }

 private:
  Quantity(bool negative, std::string digits, int64_t exponent, Style style);

  // Returns the amount rounded away from zero to a multiple of 10^exponent.
  Quantity RoundedTo(int64_t exponent) const;
  // Returns the amount in units of 10^exponent, rounded and capped as Value() is.
  int64_t ScaledValue(int64_t exponent) const;

  // The amount is digits_ × 10^exponent_. The digits neither start nor end with 0; zero has none.
  bool negative_ = false;
  std::string digits_;
  int64_t exponent_ = 0;
  Style style_ = Style::kDecimal;
};

}  // namespace pinnace
