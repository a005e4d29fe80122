// Kubernetes' functions on quantities, such as "250m" and "1Gi".
#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/cel/functions/libraries.h"
#include "libs/object/quantity.h"

namespace pinnace::cel {
namespace {

constexpr int64_t kNanoScale = -9;

// Kubernetes holds a quantity as an int64 times 10^scale if its spelling is short enough, and
// otherwise as a big number of billionths. That shows: "1k" is an integer, but "1000m" is not.
struct QuantityValue final : Opaque {
  QuantityValue(Quantity amount, std::optional<int64_t> scale, bool is_sum = false)
      : amount(std::move(amount)), scale(scale), is_sum(is_sum) {}

  bool IsInteger() const {
    return scale && *scale >= 0 && Quantity::FromValue(amount.Value()) == amount;
  }

  const Type& type() const override { return kQuantityType; }
  // Kubernetes fails to compare with the result of add() or sub() on the right of `==`.
  Value Equals(const Opaque& opaque) const override {
    const auto& other = static_cast<const QuantityValue&>(opaque);
    return other.is_sum ? NoSuchOverload() : Value::Bool(amount == other.amount);
  }
  size_t bytes() const override { return amount.digit_count(); }

  const Quantity amount;
  const std::optional<int64_t> scale;  // Unset for a big number.
  const bool is_sum;
};

// Returns the scale at which Kubernetes holds a valid quantity that is spelled `text`.
std::optional<int64_t> ScaleOfSpelling(absl::string_view text) {
  const absl::string_view suffix =
      absl::ClippedSubstr(text, text.find_first_not_of("+-.0123456789"));
  const absl::string_view number = text.substr(0, text.size() - suffix.size());
  const absl::string_view significant =
      absl::ClippedSubstr(number, number.find_first_not_of("+-0"));
  const absl::string_view whole = significant.substr(0, significant.find('.'));
  const int64_t whole_digits = std::max<int64_t>(std::ssize(whole), 1);
  const int64_t decimals = std::ssize(absl::ClippedSubstr(significant, whole.size() + 1));

  const Quantity unit = Quantity::ParseOrZero(absl::StrCat("1", suffix));
  if (unit.style() == Quantity::Style::kBinary) {
    constexpr int64_t kMaxBinaryDigits = 14;
    if (decimals > 0 || whole_digits + unit.OrderOfMagnitude() > kMaxBinaryDigits) {
      return std::nullopt;
    }
    return 0;
  }
  constexpr int64_t kMaxDecimalDigits = 18;
  const int64_t scale = unit.OrderOfMagnitude() - decimals;
  if (whole_digits + decimals > kMaxDecimalDigits || scale < kNanoScale) return std::nullopt;
  return scale;
}

absl::StatusOr<Quantity> ParseStrictly(absl::string_view text, Context& context) {
  context.Work(text.size());
  const bool is_padded = text != absl::StripAsciiWhitespace(text);
  return Quantity::Parse(is_padded ? "" : text);
}

Value QuantityOfString(const Call& call) {
  const absl::string_view text = call[0].text();
  absl::StatusOr<Quantity> amount = ParseStrictly(text, call.context);
  if (!amount.ok()) {
    return call.context.NewError(
        absl::StrCat(QuotedExcerpt(text), ": ", amount.status().message()));
  }
  call.context.CountBytes(text.size());
  return Value::Of(call.context.New<QuantityValue>(*std::move(amount), ScaleOfSpelling(text)));
}

// Returns the scale at which Kubernetes holds `sum`, which is that of `a` and `b`.
std::optional<int64_t> ScaleOfSum(const QuantityValue& a, const QuantityValue& b,
                                  const Quantity& sum) {
  if (!a.scale || !b.scale) return std::nullopt;
  if (b.amount.sign() == 0) return a.scale;
  if (a.amount.sign() == 0) return b.scale;
  const int64_t scale = std::min(*a.scale, *b.scale);
  for (const Quantity* amount : {&a.amount, &b.amount, &sum}) {
    if (std::abs(amount->InUnitsOf(scale)) > 0x1p63) return std::nullopt;
  }
  return scale;
}

template <bool kSubtracts>
Value Combine(const Call& call) {
  const auto& left = call.As<QuantityValue>(0);
  const QuantityValue right = call[1].is(Kind::kInt)
                                  ? QuantityValue(Quantity::FromValue(call[1].int64()), 0)
                                  : call.As<QuantityValue>(1);
  const std::optional<Quantity> sum =
      left.amount.Plus(kSubtracts ? right.amount.Negated() : right.amount);
  if (!sum) return Value::Error("the sum of the quantities has too many digits");
  call.context.CountBytes(sum->digit_count());
  return Value::Of(
      call.context.New<QuantityValue>(*sum, ScaleOfSum(left, right, *sum), /*is_sum=*/true));
}

Value AsInteger(const Call& call) {
  const auto& quantity = call.As<QuantityValue>(0);
  if (!quantity.IsInteger()) return Value::Error("cannot convert value to integer");
  return Value::Int(quantity.amount.Value());
}

// The product is rounded as in Kubernetes, where 700m is 0.7000000000000001.
Value AsApproximateFloat(const Call& call) {
  const auto& quantity = call.As<QuantityValue>(0);
  const int64_t scale = quantity.scale.value_or(kNanoScale);
  return Value::Double(quantity.amount.InUnitsOf(scale) * Quantity::FromValue(1).InUnitsOf(-scale));
}

int CompareQuantities(const Call& call) {
  const std::strong_ordering order =
      call.As<QuantityValue>(0).amount <=> call.As<QuantityValue>(1).amount;
  if (std::is_eq(order)) return 0;
  return std::is_lt(order) ? -1 : 1;
}

}  // namespace

void AddQuantityFunctions(FunctionTable& table) {
  table.Add("quantity(string) -> Quantity", QuantityOfString, kParseStringCost);
  table.Add(
      "isQuantity(string) -> bool",
      [](const Call& call) {
        return Value::Bool(ParseStrictly(call[0].text(), call.context).ok());
      },
      kParseStringCost);
  table.Add("sign(Quantity) -> int",
            [](const Call& call) { return Value::Int(call.As<QuantityValue>(0).amount.sign()); });
  table.Add("Quantity.isInteger() -> bool",
            [](const Call& call) { return Value::Bool(call.As<QuantityValue>(0).IsInteger()); });
  table.Add("Quantity.asInteger() -> int", AsInteger);
  table.Add("Quantity.asApproximateFloat() -> double", AsApproximateFloat);
  table.Add("Quantity.compareTo(Quantity) -> int",
            [](const Call& call) { return Value::Int(CompareQuantities(call)); });
  table.Add("Quantity.isGreaterThan(Quantity) -> bool",
            [](const Call& call) { return Value::Bool(CompareQuantities(call) > 0); });
  table.Add("Quantity.isLessThan(Quantity) -> bool",
            [](const Call& call) { return Value::Bool(CompareQuantities(call) < 0); });
  table.Add("Quantity.add(Quantity) -> Quantity", Combine</*kSubtracts=*/false>);
  table.Add("Quantity.add(int) -> Quantity", Combine</*kSubtracts=*/false>);
  table.Add("Quantity.sub(Quantity) -> Quantity", Combine</*kSubtracts=*/true>);
  table.Add("Quantity.sub(int) -> Quantity", Combine</*kSubtracts=*/true>);
}

}  // namespace pinnace::cel
