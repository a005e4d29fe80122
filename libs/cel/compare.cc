#include "libs/cel/compare.h"

#include <utility>

namespace pinnace::cel {
namespace {

bool IsNumber(Value value) {
  return value.is(Kind::kInt) || value.is(Kind::kUint) || value.is(Kind::kDouble);
}

double AsDouble(Value number) {
  if (number.is(Kind::kInt)) return static_cast<double>(number.int64());
  if (number.is(Kind::kUint)) return static_cast<double>(number.uint64());
  return number.real();
}

std::partial_ordering CompareMixedNumbers(Value a, Value b) {
  if (a.is(Kind::kDouble) || b.is(Kind::kDouble)) return AsDouble(a) <=> AsDouble(b);
  if (a.is(Kind::kUint)) return 0 <=> CompareMixedNumbers(b, a);  // This reverses the order.
  if (a.int64() < 0) return std::partial_ordering::less;
  return static_cast<uint64_t>(a.int64()) <=> b.uint64();
}

Value EqualOptionals(const Value* a, const Value* b, Context& context) {
  if (a == nullptr || b == nullptr) return Value::Bool(a == b);
  return Equal(*a, *b, context);
}

Value EqualOpaque(const Opaque& a, Value b, Context& context) {
  if (!b.is(Kind::kOpaque) || &a.type() != &b.opaque().type()) return NoSuchOverload();
  context.Read(a.bytes());
  return a.Equals(b.opaque());
}

}  // namespace

Value Equal(Value a, Value b, Context& context) {
  if (a.is_error()) return a;
  if (b.is_error()) return b;
  if (!context.Work(1)) return Context::Stopped();
  if (a.is(Kind::kNull) || b.is(Kind::kNull)) return Value::Bool(a.kind() == b.kind());
  const Context::Nesting nesting(context);
  if (nesting.too_deep()) return Context::Nesting::Error();
  switch (a.kind()) {
    case Kind::kString:
    case Kind::kBytes:
      if (a.kind() != b.kind() || a.text().size() != b.text().size()) return Value::Bool(false);
      context.Read(a.text().size());
      return Value::Bool(a.text() == b.text());
    case Kind::kList:
      return a.list().Equals(b, context);
    case Kind::kMap:
      return a.map().Equals(b, context);
    case Kind::kOptional:
      if (!b.is(Kind::kOptional)) return Value::Bool(false);
      return EqualOptionals(a.optional(), b.optional(), context);
    case Kind::kType:
      return Value::Bool(b.is(Kind::kType) && a.type().name == b.type().name);
    case Kind::kOpaque:
      return EqualOpaque(a.opaque(), b, context);
    default:
      return Value::Bool(std::is_eq(Compare(a, b)));
  }
}

std::partial_ordering Compare(Value a, Value b) {
  if (a.kind() != b.kind()) {
    if (IsNumber(a) && IsNumber(b)) return CompareMixedNumbers(a, b);
    return std::partial_ordering::unordered;
  }
  switch (a.kind()) {
    case Kind::kBool:
      return a.boolean() <=> b.boolean();
    case Kind::kInt:
    case Kind::kDuration:
      return a.int64() <=> b.int64();
    case Kind::kUint:
      return a.uint64() <=> b.uint64();
    case Kind::kDouble:
      return a.real() <=> b.real();
    case Kind::kString:
    case Kind::kBytes:
      return a.text().compare(b.text()) <=> 0;
    case Kind::kTimestamp:
      return std::pair(a.timestamp().seconds, a.timestamp().nanos) <=>
             std::pair(b.timestamp().seconds, b.timestamp().nanos);
    default:
      return std::partial_ordering::unordered;
  }
}

}  // namespace pinnace::cel
