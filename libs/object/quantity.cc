#include "libs/object/quantity.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace pinnace {
namespace {

constexpr int64_t kFinest = -9;
constexpr int64_t kLargestSuffix = 18;
constexpr int64_t kMax = std::numeric_limits<int64_t>::max();

// For 10^-9, 10^-6 and so on; for 1024^0, 1024^1 and so on.
constexpr std::array<absl::string_view, 10> kDecimalSuffixes = {"n", "u", "m", "",  "k",
                                                                "M", "G", "T", "P", "E"};
constexpr std::array<absl::string_view, 7> kBinarySuffixes = {"",   "Ki", "Mi", "Gi",
                                                              "Ti", "Pi", "Ei"};

struct Suffix {
  Quantity::Style style;
  int64_t power;  // Of 1024 for the binary style, and otherwise of 10.
};

std::optional<Suffix> ParseSuffix(absl::string_view text) {
  if (const auto* it = std::ranges::find(kDecimalSuffixes, text); it != kDecimalSuffixes.end()) {
    return Suffix{Quantity::Style::kDecimal, kFinest + 3 * (it - kDecimalSuffixes.begin())};
  }
  if (const auto* it = std::ranges::find(kBinarySuffixes, text); it != kBinarySuffixes.end()) {
    return Suffix{Quantity::Style::kBinary, it - kBinarySuffixes.begin()};
  }
  int32_t power = 0;
  if ((absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E")) &&
      text == absl::StripAsciiWhitespace(text) && absl::SimpleAtoi(text, &power)) {
    return Suffix{Quantity::Style::kExponent, power};
  }
  return std::nullopt;
}

absl::string_view TakeDigits(absl::string_view& text) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// digits = digits × factor + carry
void MultiplyAdd(std::string& digits, int factor, int carry) {
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, absl::StrCat(carry));
}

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
  const absl::string_view fraction = absl::ConsumePrefix(&rest, ".") ? TakeDigits(rest) : "";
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
    for (int64_t i = 0; i < suffix->power; ++i) MultiplyAdd(digits, 1024, 0);
  } else {
    exponent += suffix->power;
  }
  Quantity quantity =
      Quantity(negative, std::move(digits), exponent, suffix->style).RoundedTo(kFinest);
  if (const int64_t value = binary ? quantity.Value() : 0; value == kMax || value == -kMax) {
    return FromValue(value, Style::kBinary);
  }
  return quantity;
}

Quantity Quantity::ParseOrZero(absl::string_view text) { return Parse(text).value_or(Quantity()); }

Quantity Quantity::FromValue(int64_t value, Style style) {
  return {value < 0, Magnitude(value), 0, style};
}

Quantity Quantity::FromMilli(int64_t thousandths, Style style) {
  return {thousandths < 0, Magnitude(thousandths), -3, style};
}

int64_t Quantity::Value() const { return ScaledValue(0); }
int64_t Quantity::MilliValue() const { return ScaledValue(-3); }
Quantity Quantity::RoundedToMilli() const { return RoundedTo(-3); }

Quantity Quantity::RoundedTo(int64_t exponent) const {
  if (digits_.empty() || exponent_ >= exponent) return *this;
  // The last digit is not 0, so dropping any always leaves a remainder.
  const size_t dropped = std::min(digits_.size(), static_cast<size_t>(exponent - exponent_));
  std::string kept = digits_.substr(0, digits_.size() - dropped);
  MultiplyAdd(kept, 1, 1);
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
  return sign() * (fits ? value : kMax);
}

std::string Quantity::ToString() const {
  if (digits_.empty()) return "0";
  if (style_ == Style::kBinary && IsInteger() && std::abs(Value()) >= 1024) {
    int64_t value = Value();
    size_t power = 0;
    for (; value % 1024 == 0; ++power) value /= 1024;
    return absl::StrCat(value, kBinarySuffixes[power]);
  }
  int64_t power = exponent_ - (exponent_ - kFinest) % 3;
  if (style_ != Style::kExponent) power = std::min(power, kLargestSuffix);
  std::string text = absl::StrCat(negative_ ? "-" : "", digits_);
  text.append(static_cast<size_t>(exponent_ - power), '0');
  if (style_ == Style::kExponent) return power == 0 ? text : absl::StrCat(text, "e", power);
  return absl::StrCat(text, kDecimalSuffixes[static_cast<size_t>(power - kFinest) / 3]);
}

std::strong_ordering operator<=>(const Quantity& a, const Quantity& b) {
  if (a.sign() != b.sign()) return a.sign() <=> b.sign();
  const auto places = [](const Quantity& q) { return std::ssize(q.digits_) + q.exponent_; };
  const std::strong_ordering by_size =
      places(a) != places(b) ? places(a) <=> places(b) : a.digits_ <=> b.digits_;
  return a.negative_ ? 0 <=> by_size : by_size;
}

}  // namespace pinnace
