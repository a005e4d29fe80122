#include "libs/cel/collections.h"

#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>

#include <absl/hash/hash.h>

#include "libs/cel/compare.h"

namespace pinnace::cel {
namespace {

class BuiltList final : public List {
 public:
  explicit BuiltList(absl::Span<const Value> items) : items_(items) {}

  size_t size() const override { return items_.size(); }
  Value At(size_t index, Context& /*context*/) const override { return items_[index]; }

 private:
  const absl::Span<const Value> items_;
};

void ReadKey(Value key, Context& context) {
  if (key.is(Kind::kString) || key.is(Kind::kBytes)) context.Read(key.text().size());
}

}  // namespace

absl::InlinedVector<Value, 2> EqualIntegers(Value key) {
  if (key.is(Kind::kDouble) && key.real() == std::trunc(key.real())) {
    if (key.real() >= -0x1p63 && key.real() < 0x1p63) {
      key = Value::Int(static_cast<int64_t>(key.real()));
    } else if (key.real() > 0 && key.real() < 0x1p64) {
      key = Value::Uint(static_cast<uint64_t>(key.real()));
    }
  }
  if (key.is(Kind::kInt)) {
    if (key.int64() < 0) return {key};
    return {key, Value::Uint(static_cast<uint64_t>(key.int64()))};
  }
  if (!key.is(Kind::kUint)) return {};
  if (key.uint64() > std::numeric_limits<int64_t>::max()) return {key};
  return {Value::Int(static_cast<int64_t>(key.uint64())), key};
}

Value NewList(absl::Span<const Value> items, Context& context) {
  if (!context.HasRoomFor(items.size() * sizeof(Value))) return Context::Stopped();
  return Value::Of(context.New<BuiltList>(context.Copy(items)));
}

std::vector<Value> Items(const List& list, Context& context) {
  std::vector<Value> items;
  items.reserve(list.size());
  for (size_t i = 0; i < list.size() && context.Work(1); ++i) items.push_back(list.At(i, context));
  return items;
}

Value Contains(const List& list, Value wanted, Context& context) {
  Value result = Value::Bool(false);
  for (size_t i = 0; i < list.size() && !context.stopped(); ++i) {
    const Value equal = Equal(list.At(i, context), wanted, context);
    if (equal.is_true()) return equal;
    if (!result.is_error()) result = equal;
  }
  return result;
}

std::optional<Value> Lookup(const Map& map, Value key, Context& context) {
  if (key.is_error()) return key;
  ReadKey(key, context);
  return map.Find(key, context);
}

bool BuiltMap::Set(Value key, Value value, Context& context) {
  ReadKey(key, context);
  if (SameKey()(key, key)) {
    const auto [position, is_new] = positions_.try_emplace(key, entries_.size());
    if (!is_new) {
      entries_[position->second].second = value;
      return false;
    }
  }
  constexpr size_t kBytesPerEntry = 6 * sizeof(Value);  // Both containers keep room to grow.
  context.CountBytes(kBytesPerEntry);
  entries_.emplace_back(key, value);
  return true;
}

std::optional<Value> BuiltMap::Find(Value key, Context& /*context*/) const {
  auto position = positions_.find(key);
  for (const Value equal : EqualIntegers(key)) {
    if (position == positions_.end()) position = positions_.find(equal);
  }
  if (position == positions_.end()) return std::nullopt;
  return entries_[position->second].second;
}

size_t BuiltMap::HashKey::operator()(Value key) const {
  switch (key.kind()) {
    case Kind::kString:
    case Kind::kBytes:
      return absl::HashOf(key.text());
    case Kind::kBool:
    case Kind::kInt:
    case Kind::kDuration:
      return absl::HashOf(static_cast<double>(key.int64()));
    case Kind::kUint:
      return absl::HashOf(static_cast<double>(key.uint64()));
    case Kind::kDouble:
      return absl::HashOf(key.real());
    case Kind::kTimestamp:
      return absl::HashOf(key.timestamp().seconds, key.timestamp().nanos);
    default:
      return 0;
  }
}

bool BuiltMap::SameKey::operator()(Value a, Value b) const {
  if (a.is(Kind::kNull)) return b.is(Kind::kNull);
  if (a.is(Kind::kType)) return b.is(Kind::kType) && a.type().name == b.type().name;
  return a.kind() == b.kind() && std::is_eq(Compare(a, b));
}

}  // namespace pinnace::cel
