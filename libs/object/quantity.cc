#include "libs/object/quantity.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace pinnace {
namespace {

// Powers of ten: those of the suffixes "n", "m" and "E", and the step from one suffix to the next.
constexpr int64_t kFinestExponent = -9;
constexpr int64_t kMilliExponent = -3;
constexpr int64_t kLargestSuffixExponent = 18;
constexpr int64_t kExponentStep = 3;

constexpr int kBinaryBase = 1024;
constexpr int64_t kMaxQuantityValue = std::numeric_limits<int64_t>::max();

// The decimal suffixes stand for 10^-9, 10^-6 and so on, and the binary ones for 1024^0, 1024^1 and
// so on.
constexpr std::array<absl::string_view, 10> kDecimalSuffixes = {"n", "u", "m", "",  "k",
                                                                "M", "G", "T", "P", "E"};
constexpr std::array<absl::string_view, 7> kBinarySuffixes = {"",   "Ki", "Mi", "Gi",
                                                              "Ti", "Pi", "Ei"};

struct Suffix {
  Quantity::Style style;
  int64_t power;  // A power of 1024 for the binary style, and otherwise of 10.
};

std::optional<Suffix> ParseSuffix(absl::string_view text) {
  const auto* decimal = absl::c_find(kDecimalSuffixes, text);
  if (decimal != kDecimalSuffixes.end()) {
    const int64_t steps = decimal - kDecimalSuffixes.begin();
    return Suffix{Quantity::Style::kDecimal, kFinestExponent + kExponentStep * steps};
  }
  const auto* binary = absl::c_find(kBinarySuffixes, text);
  if (binary != kBinarySuffixes.end()) {
    return Suffix{Quantity::Style::kBinary, binary - kBinarySuffixes.begin()};
  }
  if (!absl::StartsWithIgnoreCase(text, "e")) return std::nullopt;
  const absl::string_view number = text.substr(1);
  int32_t power = 0;
  if (number != absl::StripAsciiWhitespace(number) || !absl::SimpleAtoi(number, &power)) {
    return std::nullopt;
  }
  return Suffix{Quantity::Style::kExponent, power};
}

// Removes the leading digits from `text`, and returns them.
absl::string_view TakeDigits(absl::string_view& text) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Replaces the decimal number `digits` with digits × factor + carry.
void MultiplyAdd(std::string& digits, int factor, int carry) {
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, absl::StrCat(carry));
}

// Returns the digits of the absolute value, which for the lowest int64_t does not fit that type.
std::string Magnitude(int64_t value) {
  return absl::StrCat(value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value));
}

}  // namespace

Quantity::Quantity(bool negative, std::string digits, int64_t exponent, Style style)
    : digits_(std::move(digits)), style_(style) {
  digits_.erase(0, digits_.find_first_not_of('0'));
  if (digits_.empty()) return;
  const size_t kept = digits_.find_last_not_of('0') + 1;
  negative_ = negative;
  exponent_ = exponent + static_cast<int64_t>(digits_.size() - kept);
  digits_.resize(kept);
}

absl::StatusOr<Quantity> Quantity::Parse(absl::string_view text) {
  absl::string_view rest = absl::StripAsciiWhitespace(text);
  const bool blank = rest.empty();
  const bool negative = absl::ConsumePrefix(&rest, "-");
  if (!negative) absl::ConsumePrefix(&rest, "+");
  const absl::string_view whole = TakeDigits(rest);
  absl::string_view fraction;
  if (absl::ConsumePrefix(&rest, ".")) fraction = TakeDigits(rest);
  const std::optional<Suffix> suffix = ParseSuffix(rest);
  if (blank || !suffix) {
    return absl::InvalidArgumentError(
        "a quantity is a number with at most one of the suffixes m, k, M, G, T, P, E, Ki, Mi, Gi, "
        "Ti, Pi and Ei, as in 250m or 128Mi");
  }

  std::string digits = absl::StrCat(whole, fraction);
  int64_t exponent = -static_cast<int64_t>(fraction.size());
  const bool binary = suffix->style == Style::kBinary;
  if (binary) {
    for (int64_t i = 0; i < suffix->power; ++i) {
      MultiplyAdd(digits, kBinaryBase, /*carry=*/0);
    }
  } else {
    exponent += suffix->power;
  }
  Quantity quantity =
      Quantity(negative, std::move(digits), exponent, suffix->style).RoundedTo(kFinestExponent);
  if (binary) {
    const int64_t capped = quantity.Value();
    if (capped == kMaxQuantityValue || capped == -kMaxQuantityValue) {
      return FromValue(capped, Style::kBinary);
    }
  }
  return quantity;
}

Quantity Quantity::ParseOrZero(absl::string_view text) { return Parse(text).value_or(Quantity()); }

Quantity Quantity::FromValue(int64_t value, Style style) {
  return {value < 0, Magnitude(value), /*exponent=*/0, style};
}

Quantity Quantity::FromMilli(int64_t thousandths, Style style) {
  return {thousandths < 0, Magnitude(thousandths), kMilliExponent, style};
}

int64_t Quantity::Value() const { return ScaledValue(0); }
int64_t Quantity::MilliValue() const { return ScaledValue(kMilliExponent); }
Quantity Quantity::RoundedToMilli() const { return RoundedTo(kMilliExponent); }

double Quantity::InUnitsOf(int64_t exponent) const {
  double magnitude = 0;
  const bool parsed =
      absl::SimpleAtod(absl::StrCat(digits_, "e", exponent_ - exponent), &magnitude);
  return parsed ? sign() * magnitude : 0;
}

std::optional<Quantity> Quantity::Plus(const Quantity& other) const {
  if (other.digits_.empty()) return *this;
  if (digits_.empty()) return Quantity(other.negative_, other.digits_, other.exponent_, style_);
  constexpr int64_t kMaxDigits = 1000;
  const int64_t exponent = std::min(exponent_, other.exponent_);
  const int64_t places =
      std::max(std::ssize(digits_) + exponent_, std::ssize(other.digits_) + other.exponent_);
  if (places - exponent > kMaxDigits) return std::nullopt;

  // Write both magnitudes in the same columns, with one to spare for a carry.
  const auto aligned = [&](const Quantity& term) {
    const int64_t leading = places + 1 - std::ssize(term.digits_) - term.exponent_;
    return std::string(static_cast<size_t>(leading), '0') + term.digits_ +
           std::string(static_cast<size_t>(term.exponent_ - exponent), '0');
  };
  std::string larger = aligned(*this);
  std::string smaller = aligned(other);
  const bool negative = larger < smaller ? other.negative_ : negative_;
  if (larger < smaller) larger.swap(smaller);
  const int direction = negative_ == other.negative_ ? 1 : -1;
  int carry = 0;
  for (size_t column = larger.size(); column > 0; --column) {
    const int total = larger[column - 1] - '0' + direction * (smaller[column - 1] - '0') + carry;
    larger[column - 1] = static_cast<char>('0' + (total + 10) % 10);
    carry = (total + 10) / 10 - 1;
  }
  return Quantity(negative, std::move(larger), exponent, style_);
}

Quantity Quantity::RoundedTo(int64_t exponent) const {
  if (digits_.empty() || exponent_ >= exponent) return *this;
  // The last digit is not 0, so dropping any always leaves a remainder.
  const size_t dropped = std::min(digits_.size(), static_cast<size_t>(exponent - exponent_));
  std::string kept = digits_.substr(0, digits_.size() - dropped);
  MultiplyAdd(kept, /*factor=*/1, /*carry=*/1);
  return {negative_, std::move(kept), exponent, style_};
}

int64_t Quantity::ScaledValue(int64_t exponent) const {
  if (digits_.empty()) return 0;
  if (exponent_ < exponent) return RoundedTo(exponent).ScaledValue(exponent);
  int64_t value = 0;
  bool fits = absl::SimpleAtoi(digits_, &value);
  for (int64_t i = exponent; fits && i < exponent_; ++i) {
    fits = !__builtin_mul_overflow(value, 10, &value);
  }
  return sign() * (fits ? value : kMaxQuantityValue);
}

std::string Quantity::ToString() const {
  if (digits_.empty()) return "0";
  if (style_ == Style::kBinary && IsInteger() && std::abs(Value()) >= kBinaryBase) {
    int64_t value = Value();
    size_t power = 0;
    while (value % kBinaryBase == 0) {
      value /= kBinaryBase;
      ++power;
    }
    return absl::StrCat(value, kBinarySuffixes[power]);
  }
  // Use the largest suffix that leaves a whole number.
  int64_t power = exponent_ - (exponent_ - kFinestExponent) % kExponentStep;
  if (style_ != Style::kExponent) power = std::min(power, kLargestSuffixExponent);
  std::string text = absl::StrCat(negative_ ? "-" : "", digits_);
  text.append(static_cast<size_t>(exponent_ - power), '0');
  if (style_ == Style::kExponent) return power == 0 ? text : absl::StrCat(text, "e", power);
  const auto suffix = static_cast<size_t>((power - kFinestExponent) / kExponentStep);
  return absl::StrCat(text, kDecimalSuffixes[suffix]);
}

std::strong_ordering operator<=>(const Quantity& a, const Quantity& b) {
  if (a.sign() != b.sign()) return a.sign() <=> b.sign();
  // The amount with more digits before its decimal point is the larger in magnitude.
  const int64_t a_places = std::ssize(a.digits_) + a.exponent_;
  const int64_t b_places = std::ssize(b.digits_) + b.exponent_;
  const std::strong_ordering by_magnitude =
      a_places != b_places ? a_places <=> b_places : a.digits_ <=> b.digits_;
  return a.negative_ ? 0 <=> by_magnitude : by_magnitude;  // `0 <=> order` reverses an order.
}

}  // namespace pinnace
