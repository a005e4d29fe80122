// The operators + - * / and %. Every overflow is an error, except that of a double.
#include <cstdint>
#include <functional>
#include <limits>

#include <absl/strings/str_cat.h>

#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/time_text.h"

namespace pinnace::cel {
namespace {

Value Overflow() { return Value::Error("integer overflow"); }

// Each operation on integers stores its result, and returns whether that overflowed.
struct CheckedAdd {
  bool operator()(auto a, auto b, auto& sum) const { return __builtin_add_overflow(a, b, &sum); }
};
struct CheckedSubtract {
  bool operator()(auto a, auto b, auto& rest) const { return __builtin_sub_overflow(a, b, &rest); }
};
struct CheckedMultiply {
  bool operator()(auto a, auto b, auto& all) const { return __builtin_mul_overflow(a, b, &all); }
};

template <typename Operation, Value (*Make)(int64_t) = Value::Int>
Value OnInts(const Call& call) {
  int64_t result = 0;
  return Operation()(call[0].int64(), call[1].int64(), result) ? Overflow() : Make(result);
}

template <typename Operation>
Value OnUints(const Call& call) {
  uint64_t result = 0;
  const bool overflows = Operation()(call[0].uint64(), call[1].uint64(), result);
  return overflows ? Value::Error("unsigned integer overflow") : Value::Uint(result);
}

template <typename Operation>
Value OnDoubles(const Call& call) {
  return Value::Double(Operation()(call[0].real(), call[1].real()));
}

template <typename Division>
Value DivideInts(const Call& call) {
  const int64_t divisor = call[1].int64();
  if (divisor == 0) return Value::Error("division by zero");
  if (divisor == -1 && call[0].int64() == std::numeric_limits<int64_t>::min()) return Overflow();
  return Value::Int(Division()(call[0].int64(), divisor));
}

template <typename Division>
Value DivideUints(const Call& call) {
  if (call[1].uint64() == 0) return Value::Error("division by zero");
  return Value::Uint(Division()(call[0].uint64(), call[1].uint64()));
}

Value NegateInt(const Call& call) {
  const int64_t value = call[0].int64();
  return value == std::numeric_limits<int64_t>::min() ? Overflow() : Value::Int(-value);
}

// Returns `time` moved by a duration, forwards if `direction` is 1 and backwards if it is -1.
Value Moved(Timestamp time, int64_t nanos, int direction) {
  const int64_t fraction = time.nanos + direction * (nanos % kNanosPerSecond) + kNanosPerSecond;
  time.seconds += direction * (nanos / kNanosPerSecond) + fraction / kNanosPerSecond - 1;
  time.nanos = static_cast<int32_t>(fraction % kNanosPerSecond);
  return TimestampInRange(time);
}

Value TimeBetween(const Call& call) {
  const Timestamp end = call[0].timestamp();
  const Timestamp start = call[1].timestamp();
  int64_t nanos = 0;
  const bool overflows = CheckedMultiply()(end.seconds - start.seconds, kNanosPerSecond, nanos) ||
                         CheckedAdd()(nanos, end.nanos - start.nanos, nanos);
  return overflows ? Overflow() : Value::Duration(nanos);
}

template <Value (*Make)(absl::string_view)>
Value Concatenate(const Call& call) {
  if (!call.context.HasRoomFor(call[0].text().size() + call[1].text().size())) {
    return Context::Stopped();
  }
  return Make(call.context.Copy(absl::StrCat(call[0].text(), call[1].text())));
}

Size JointSize(Operands operands) {
  return {Sum(operands[0].size.min, operands[1].size.min),
          Sum(operands[0].size.max, operands[1].size.max)};
}

constexpr CostRule kJoinTextCost = {
    [](Operands operands) {
      return CallEstimate{Traversal(JointSize(operands).max), JointSize(operands)};
    },
    [](const Call& call) { return Traversal(ActualSize(call[0]) + ActualSize(call[1])); },
    /*needs_one_overload=*/true,
};
constexpr CostRule kJoinListsCost = {
    [](Operands operands) { return CallEstimate{1, JointSize(operands)}; },
    [](const Call&) { return uint64_t{1}; },
};

void AddSums(FunctionTable& table) {
  table.Add("_+_(bytes, bytes) -> bytes", Concatenate<Value::Bytes>, kJoinTextCost);
  table.Add("_+_(double, double) -> double", OnDoubles<std::plus<>>);
  table.Add("_+_(duration, duration) -> duration", OnInts<CheckedAdd, Value::Duration>);
  table.Add("_+_(duration, timestamp) -> timestamp",
            [](const Call& call) { return Moved(call[1].timestamp(), call[0].int64(), 1); });
  table.Add("_+_(timestamp, duration) -> timestamp",
            [](const Call& call) { return Moved(call[0].timestamp(), call[1].int64(), 1); });
  table.Add("_+_(int, int) -> int", OnInts<CheckedAdd>);
  table.Add(
      "_+_(list(A), list(A)) -> list(A)",
      [](const Call& call) { return call[0].list().Plus(call[1].list(), call.context); },
      kJoinListsCost);
  table.Add("_+_(string, string) -> string", Concatenate<Value::String>, kJoinTextCost);
  table.Add("_+_(uint, uint) -> uint", OnUints<CheckedAdd>);
}

void AddDifferences(FunctionTable& table) {
  table.Add("_-_(double, double) -> double", OnDoubles<std::minus<>>);
  table.Add("_-_(duration, duration) -> duration", OnInts<CheckedSubtract, Value::Duration>);
  table.Add("_-_(int, int) -> int", OnInts<CheckedSubtract>);
  table.Add("_-_(timestamp, duration) -> timestamp",
            [](const Call& call) { return Moved(call[0].timestamp(), call[1].int64(), -1); });
  table.Add("_-_(timestamp, timestamp) -> duration", TimeBetween);
  table.Add("_-_(uint, uint) -> uint", OnUints<CheckedSubtract>);
  table.Add("-_(double) -> double",
            [](const Call& call) { return Value::Double(-call[0].real()); });
  table.Add("-_(int) -> int", NegateInt);
}

}  // namespace

void AddArithmetic(FunctionTable& table) {
  AddSums(table);
  AddDifferences(table);
  table.Add("_*_(double, double) -> double", OnDoubles<std::multiplies<>>);
  table.Add("_*_(int, int) -> int", OnInts<CheckedMultiply>);
  table.Add("_*_(uint, uint) -> uint", OnUints<CheckedMultiply>);
  table.Add("_/_(double, double) -> double", OnDoubles<std::divides<>>);
  table.Add("_/_(int, int) -> int", DivideInts<std::divides<>>);
  table.Add("_/_(uint, uint) -> uint", DivideUints<std::divides<>>);
  table.Add("_%_(int, int) -> int", DivideInts<std::modulus<>>);
  table.Add("_%_(uint, uint) -> uint", DivideUints<std::modulus<>>);
}

}  // namespace pinnace::cel
