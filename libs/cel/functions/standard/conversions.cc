#include "libs/cel/functions/standard/conversions.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <optional>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/time_text.h"
#include "libs/text/unicode.h"

namespace pinnace::cel {
namespace {

// Writes the fewest digits that read back the same, with an exponent outside [1e-4, 1e6).
std::string DoubleToString(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e6);
  const std::chars_format style =
      is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char digits[64];
  return {digits, std::to_chars(digits, std::end(digits), value, style).ptr};
}

Value CannotConvert(const Call& call, absl::string_view type) {
  return call.context.NewError(
      absl::StrCat("type conversion error: ", QuotedExcerpt(call[0].text()), " is not ", type));
}

Value OutOfRange() { return Value::Error("type conversion error: the number is out of range"); }

Value Unchanged(const Call& call) { return call[0]; }

Value BoolOfString(const Call& call) {
  if (IsOneOf(call[0].text(), {"1", "t", "T", "true", "True", "TRUE"})) return Value::Bool(true);
  if (IsOneOf(call[0].text(), {"0", "f", "F", "false", "False", "FALSE"})) {
    return Value::Bool(false);
  }
  return CannotConvert(call, "a bool");
}

Value IntOfString(const Call& call) {
  int64_t number = 0;
  if (absl::c_any_of(call[0].text(), absl::ascii_isspace) ||
      !absl::SimpleAtoi(call[0].text(), &number)) {
    return CannotConvert(call, "an int");
  }
  return Value::Int(number);
}

Value UintOfString(const Call& call) {
  uint64_t number = 0;
  if (!absl::c_all_of(call[0].text(), absl::ascii_isdigit) ||
      !absl::SimpleAtoi(call[0].text(), &number)) {
    return CannotConvert(call, "a uint");
  }
  return Value::Uint(number);
}

// Removes each underscore that stands between two digits, as in "1_000".
std::string WithoutDigitSeparators(absl::string_view text) {
  std::string kept;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool separates = text[i] == '_' && i > 0 && i + 1 < text.size() &&
                           absl::ascii_isdigit(text[i - 1]) && absl::ascii_isdigit(text[i + 1]);
    if (!separates) kept += text[i];
  }
  return kept;
}

Value DoubleOfString(const Call& call) {
  const std::string text = WithoutDigitSeparators(call[0].text());
  const auto has = [&](char letter) {
    return absl::c_any_of(text, [&](char c) { return absl::ascii_tolower(c) == letter; });
  };
  double number = 0;
  const bool parsed = !absl::c_any_of(text, absl::ascii_isspace) && absl::SimpleAtod(text, &number);
  // Abseil reads more than Go does: a number that is too large, hexadecimal digits without an
  // exponent, and a NaN with a sign or a payload.
  if (!parsed || (std::isinf(number) && !has('i')) || (has('x') && !has('p')) ||
      (std::isnan(number) && !absl::EqualsIgnoreCase(text, "nan"))) {
    return CannotConvert(call, "a double");
  }
  return Value::Double(number);
}

Value IntOfDouble(const Call& call) {
  const double real = call[0].real();
  return std::abs(real) < 0x1p63 ? Value::Int(static_cast<int64_t>(real)) : OutOfRange();
}

Value UintOfDouble(const Call& call) {
  const double real = call[0].real();
  return real >= 0 && real < 0x1p64 ? Value::Uint(static_cast<uint64_t>(real)) : OutOfRange();
}

Value IntOfUint(const Call& call) {
  const auto number = static_cast<int64_t>(call[0].uint64());
  return number < 0 ? OutOfRange() : Value::Int(number);
}

Value UintOfInt(const Call& call) {
  return call[0].int64() < 0 ? OutOfRange() : Value::Uint(static_cast<uint64_t>(call[0].int64()));
}

Value StringOfBytes(const Call& call) {
  const absl::string_view bytes = call[0].text();
  if (ValidUtf8Prefix(bytes) != bytes.size()) {
    return Value::Error("invalid UTF-8 in bytes, cannot convert to string");
  }
  return Value::String(bytes);
}

Value DurationOfString(const Call& call) {
  call.context.Work(call[0].text().size());
  const std::optional<int64_t> nanos = ParseDuration(call[0].text());
  return nanos ? Value::Duration(*nanos) : CannotConvert(call, "a duration, such as 1h30m");
}

Value TimestampOfString(const Call& call) {
  const std::optional<Timestamp> time = ParseTimestamp(call[0].text());
  if (!time) return CannotConvert(call, "a timestamp, such as 2024-01-31T12:00:00Z");
  return TimestampInRange(*time);
}

uint64_t ConversionCost(const Call& call) { return Traversal(ActualSize(call[0])); }

constexpr uint64_t kMaxBytesPerCodePoint = 4;
constexpr CostRule kEncodeCost = {
    [](Operands operands) {
      const Size size = operands[0].size;
      return CallEstimate{Traversal(size.max), Size{size.min, size.max * kMaxBytesPerCodePoint}};
    },
    ConversionCost,
    /*needs_one_overload=*/true,
};
constexpr CostRule kDecodeCost = {
    [](Operands operands) {
      const Size size = operands[0].size;
      return CallEstimate{Traversal(size.max), Size{size.min / kMaxBytesPerCodePoint, size.max}};
    },
    ConversionCost,
    /*needs_one_overload=*/true,
};

void AddConversionsToNumbers(FunctionTable& table) {
  table.Add("int(double) -> int", IntOfDouble);
  table.Add("int(duration) -> int", [](const Call& call) { return Value::Int(call[0].int64()); });
  table.Add("int(string) -> int", IntOfString);
  table.Add("int(timestamp) -> int",
            [](const Call& call) { return Value::Int(call[0].timestamp().seconds); });
  table.Add("int(uint) -> int", IntOfUint);
  table.Add("uint(double) -> uint", UintOfDouble);
  table.Add("uint(int) -> uint", UintOfInt);
  table.Add("uint(string) -> uint", UintOfString);
  table.Add("double(int) -> double",
            [](const Call& call) { return Value::Double(static_cast<double>(call[0].int64())); });
  table.Add("double(string) -> double", DoubleOfString);
  table.Add("double(uint) -> double",
            [](const Call& call) { return Value::Double(static_cast<double>(call[0].uint64())); });
}

}  // namespace

std::string ScalarToString(Value scalar) {
  switch (scalar.kind()) {
    case Kind::kBool:
      return scalar.boolean() ? "true" : "false";
    case Kind::kInt:
      return absl::StrCat(scalar.int64());
    case Kind::kUint:
      return absl::StrCat(scalar.uint64());
    case Kind::kDouble:
      return DoubleToString(scalar.real());
    case Kind::kDuration:
      return FormatDuration(scalar.int64());
    default:
      return FormatTimestamp(scalar.timestamp());
  }
}

void AddConversions(FunctionTable& table) {
  for (const absl::string_view type :
       {"bool", "bytes", "double", "duration", "int", "string", "timestamp", "uint"}) {
    table.Add(absl::StrCat(type, "(", type, ") -> ", type), Unchanged);
  }
  table.Add("dyn(A) -> dyn", Unchanged);
  table.Add("type(A) -> type(A)", [](const Call& call) { return Value::Of(RuntimeType(call[0])); });
  AddConversionsToNumbers(table);
  table.Add("bool(string) -> bool", BoolOfString);
  table.Add(
      "bytes(string) -> bytes", [](const Call& call) { return Value::Bytes(call[0].text()); },
      kEncodeCost);
  table.Add("string(bytes) -> string", StringOfBytes, kDecodeCost);
  for (const absl::string_view type : {"bool", "double", "duration", "int", "timestamp", "uint"}) {
    table.Add(absl::StrCat("string(", type, ") -> string"),
              [](const Call& call) { return call.context.NewString(ScalarToString(call[0])); });
  }
  table.Add("duration(string) -> duration", DurationOfString);
  // Kubernetes declares this conversion, and then cannot perform it.
  table.Add("duration(int) -> duration",
            [](const Call&) { return Value::Error("type conversion error from int to duration"); });
  table.Add("timestamp(string) -> timestamp", TimestampOfString);
  table.Add("timestamp(int) -> timestamp",
            [](const Call& call) { return TimestampInRange({.seconds = call[0].int64()}); });
}

}  // namespace pinnace::cel
