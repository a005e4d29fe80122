// Optional values. The syntax `a.?b` and `a[?b]`, or() and orValue() have steps of their own.
#include <vector>

#include "libs/cel/collections.h"
#include "libs/cel/functions/libraries.h"
#include "libs/cel/functions/standard/time_text.h"

namespace pinnace::cel {
namespace {

bool IsZero(Value value) {
  switch (value.kind()) {
    case Kind::kNull:
      return true;
    case Kind::kBool:
    case Kind::kInt:
    case Kind::kDuration:
      return value.int64() == 0;
    case Kind::kUint:
      return value.uint64() == 0;
    case Kind::kDouble:
      return value.real() == 0;
    case Kind::kString:
    case Kind::kBytes:
      return value.text().empty();
    case Kind::kTimestamp:
      return value.timestamp().seconds == kFirstSecond && value.timestamp().nanos == 0;
    case Kind::kList:
      return value.list().IsZero();
    case Kind::kMap:
      return value.map().IsZero();
    default:
      return false;
  }
}

Value ValueOfOptional(const Call& call) {
  const Value* value = call[0].optional();
  return value == nullptr ? Value::Error("optional.none() dereference") : *value;
}

template <bool kLast>
Value ItemAtEnd(const Call& call) {
  const List& list = call[0].list();
  if (list.size() == 0) return Value::None();
  return call.context.NewOptional(list.At(kLast ? list.size() - 1 : 0, call.context));
}

Value Unwrap(const Call& call) {
  std::vector<Value> values;
  for (const Value item : Items(call[0].list(), call.context)) {
    if (!item.is(Kind::kOptional)) return NoSuchOverload();
    if (item.optional() != nullptr) values.push_back(*item.optional());
  }
  return NewList(values, call.context);
}

}  // namespace

void AddOptionalFunctions(FunctionTable& table) {
  table.Add("optional::none() -> optional(A)", [](const Call&) { return Value::None(); });
  table.Add("optional::of(A) -> optional(A)",
            [](const Call& call) { return call.context.NewOptional(call[0]); });
  table.Add("optional::ofNonZeroValue(A) -> optional(A)", [](const Call& call) {
    return IsZero(call[0]) ? Value::None() : call.context.NewOptional(call[0]);
  });
  table.Add("optional(A).hasValue() -> bool",
            [](const Call& call) { return Value::Bool(call[0].optional() != nullptr); });
  table.Add("optional(A).value() -> A", ValueOfOptional);
  table.Add("optional(A).or(optional(A)) -> optional(A)", nullptr);
  table.Add("optional(A).orValue(A) -> A", nullptr);
  table.Add("list(A).first() -> optional(A)", ItemAtEnd</*kLast=*/false>);
  table.Add("list(A).last() -> optional(A)", ItemAtEnd</*kLast=*/true>);
  table.Add("optional::unwrap(list(optional(A))) -> list(A)", Unwrap);
  table.Add("list(optional(A)).unwrapOpt() -> list(A)", Unwrap);
}

}  // namespace pinnace::cel
