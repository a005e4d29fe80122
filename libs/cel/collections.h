#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/types/span.h>

#include "libs/cel/context.h"
#include "libs/cel/value.h"

// Lists and maps that an expression builds, and the searches that work on any list or map.
//
//   const Value list = NewList({Value::Int(1), Value::Int(2)}, context);
//   Contains(list.list(), Value::Int(2), context)  // true
namespace pinnace::cel {

// Returns a list of copies of `items`.
Value NewList(absl::Span<const Value> items, Context& context);

std::vector<Value> Items(const List& list, Context& context);

// Returns true if an item equals `wanted`, or else the first error of a comparison, or else false.
Value Contains(const List& list, Value wanted, Context& context);

// Map::Find(), counting the work of reading the key.
std::optional<Value> Lookup(const Map& map, Value key, Context& context);

// Returns the int and the uint that equal `key`, as far as there are any.
absl::InlinedVector<Value, 2> EqualIntegers(Value key);

// A map that keeps its entries in the order in which they were first set. The keys 1, 1u and 1.0
// are distinct, but a number that is not a key finds an equal int, or else an equal uint. A key
// that is not a scalar can be set, but is never found.
class BuiltMap final : public Map {
 public:
  // Returns whether the key is new. If it is not, `value` replaces its value.
  bool Set(Value key, Value value, Context& context);

  size_t size() const override { return entries_.size(); }
  Value KeyAt(size_t index, Context& /*context*/) const override { return entries_[index].first; }
  std::optional<Value> Find(Value key, Context& context) const override;

 private:
  struct HashKey {
    size_t operator()(Value key) const;
  };
  struct SameKey {
    bool operator()(Value a, Value b) const;
  };

  std::vector<std::pair<Value, Value>> entries_;
  absl::flat_hash_map<Value, size_t, HashKey, SameKey> positions_;  // Indexes into `entries_`.
};

}  // namespace pinnace::cel
