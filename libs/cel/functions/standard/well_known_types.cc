// The literals of protobuf's well-known messages, which syntax/messages.h turns into calls.
#include <cstdint>
#include <utility>

#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/time_text.h"

namespace pinnace::cel {
namespace {

constexpr uint64_t kNewMessageCost = 40;
constexpr CostRule kMessageCost = {
    [](Operands) { return CallEstimate{kNewMessageCost}; },
    [](const Call&) { return kNewMessageCost; },
};

Value FieldOverflow() { return Value::Error("a field of the message is out of range"); }

Value Wrapped(const Call& call) { return call[0]; }

Value WrappedInt32(const Call& call) {
  return std::in_range<int32_t>(call[0].int64()) ? call[0] : FieldOverflow();
}

Value WrappedUint32(const Call& call) {
  return std::in_range<uint32_t>(call[0].uint64()) ? call[0] : FieldOverflow();
}

Value WrappedFloat(const Call& call) { return Value::Double(static_cast<float>(call[0].real())); }

Value DurationOfFields(const Call& call) {
  int64_t nanos = 0;
  const bool overflows = __builtin_mul_overflow(call[0].int64(), kNanosPerSecond, &nanos) ||
                         __builtin_add_overflow(nanos, call[1].int64(), &nanos);
  return overflows ? FieldOverflow() : Value::Duration(nanos);
}

Value TimestampOfFields(const Call& call) {
  const int64_t nanos = call[1].int64();
  if (nanos < 0 || nanos >= kNanosPerSecond) return FieldOverflow();
  return TimestampInRange({.seconds = call[0].int64(), .nanos = static_cast<int32_t>(nanos)});
}

}  // namespace

void AddWellKnownTypes(FunctionTable& table) {
  table.Add("@BoolValue(bool) -> bool", Wrapped, kMessageCost);
  table.Add("@BytesValue(bytes) -> bytes", Wrapped, kMessageCost);
  table.Add("@DoubleValue(double) -> double", Wrapped, kMessageCost);
  table.Add("@FloatValue(double) -> double", WrappedFloat, kMessageCost);
  table.Add("@Int32Value(int) -> int", WrappedInt32, kMessageCost);
  table.Add("@Int64Value(int) -> int", Wrapped, kMessageCost);
  table.Add("@StringValue(string) -> string", Wrapped, kMessageCost);
  table.Add("@UInt32Value(uint) -> uint", WrappedUint32, kMessageCost);
  table.Add("@UInt64Value(uint) -> uint", Wrapped, kMessageCost);
  table.Add("@Duration(int, int) -> duration", DurationOfFields, kMessageCost);
  table.Add("@Timestamp(int, int) -> timestamp", TimestampOfFields, kMessageCost);
}

}  // namespace pinnace::cel
