#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "libs/object/kind.h"

namespace pinnace {

// A value for each of some kinds. An entry is never moved or removed, so a pointer to its value
// lasts as long as the map. Looking up a built-in kind is an index into an array.
//
//   KindMap<ObjectTable> tables;
//   tables[kinds::kPod].Put(pod);
//   for (const auto& [kind, table] : tables) ...  // In the order in which they were added.
template <typename T>
class KindMap {
 public:
  struct Entry {
    explicit Entry(const Kind& entry_kind) : kind(entry_kind) {}

    const Kind& kind;
    T value{};
  };

  KindMap() = default;
  KindMap(const KindMap&) = delete;
  KindMap& operator=(const KindMap&) = delete;

  // Returns the value for `kind`, or null if the map has none.
  T* Find(const Kind& kind) { return Lookup(kind); }
  const T* Find(const Kind& kind) const { return Lookup(kind); }

  // Returns the value for `kind`, after adding a default one if the map has none.
  T& operator[](const Kind& kind) {
    if (T* value = Lookup(kind)) return *value;
    return Add(kind);
  }

  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  T* Lookup(const Kind& kind) const {
    const auto number = static_cast<size_t>(kind.number);
    if (number != 0) return number < by_number_.size() ? by_number_[number] : nullptr;
    const auto found = unnumbered_.find(&kind);
    return found != unnumbered_.end() ? found->second : nullptr;
  }

  T& Add(const Kind& kind) {
    T& value = entries_.emplace_back(kind).value;
    const auto number = static_cast<size_t>(kind.number);
    if (number == 0) {
      unnumbered_[&kind] = &value;
      return value;
    }
    if (number >= by_number_.size()) by_number_.resize(number + 1);
    by_number_[number] = &value;
    return value;
  }

  std::deque<Entry> entries_;  // A deque grows without moving its elements.
  // Two indexes into `entries_`: for the built-in kinds, and for the kinds whose number is 0.
  std::vector<T*> by_number_;
  absl::flat_hash_map<const Kind*, T*> unnumbered_;
};

}  // namespace pinnace
