#include "libs/cel/value.h"

#include <vector>

#include "libs/cel/collections.h"
#include "libs/cel/compare.h"
#include "libs/cel/context.h"

namespace pinnace::cel {

const Type& RuntimeType(Value value) {
  if (value.is(Kind::kOpaque)) return value.opaque().type();
  // These are in the order of Kind.
  static constexpr const Type* kTypes[] = {
      &kNullType,   &kBoolType,        &kIntType,      &kUintType,      &kDoubleType,
      &kStringType, &kBytesType,       &kDurationType, &kTimestampType, &kAnyListType,
      &kAnyMapType, &kAnyOptionalType, &kAnyTypeType};
  return *kTypes[static_cast<size_t>(value.kind())];
}

Value List::Equals(Value other, Context& context) const {
  if (!other.is(Kind::kList) || other.list().size() != size()) return Value::Bool(false);
  for (size_t i = 0; i < size(); ++i) {
    const Value equal = Equal(At(i, context), other.list().At(i, context), context);
    if (!equal.is_true()) return equal;
  }
  return Value::Bool(true);
}

Value List::Plus(const List& other, Context& context) const {
  if (other.size() == 0) return Value::Of(*this);
  if (!context.Work(size() + other.size())) return Context::Stopped();
  std::vector<Value> items = Items(*this, context);
  const std::vector<Value> more = Items(other, context);
  items.insert(items.end(), more.begin(), more.end());
  return NewList(items, context);
}

Value Map::Equals(Value other, Context& context) const {
  if (!other.is(Kind::kMap) || other.map().size() != size()) return Value::Bool(false);
  for (size_t i = 0; i < size(); ++i) {
    const Value key = KeyAt(i, context);
    const std::optional<Value> mine = Lookup(*this, key, context);
    const std::optional<Value> theirs = Lookup(other.map(), key, context);
    if (!mine || !theirs) return Value::Bool(false);
    const Value equal = Equal(*mine, *theirs, context);
    if (!equal.is_true()) return equal;
  }
  return Value::Bool(true);
}

}  // namespace pinnace::cel
