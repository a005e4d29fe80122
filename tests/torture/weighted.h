#pragma once

#include <cstddef>
#include <cstdint>

#include "libs/base/random.h"

namespace pinnace::torture {

// One row of a table of random outcomes.
template <typename T>
struct Weighted {
  T outcome;
  uint64_t weight;
};

// Returns an outcome from `table`, each with a chance in proportion to its weight. It makes one
// random draw. Reordering the rows changes what every seed does.
template <typename T, size_t N>
T DrawFrom(const Weighted<T> (&table)[N], Random& random) {
  uint64_t total = 0;
  for (const Weighted<T>& row : table) total += row.weight;
  uint64_t remaining = random.Below(total);
  size_t index = 0;
  while (remaining >= table[index].weight) {
    remaining -= table[index].weight;
    ++index;
  }
  return table[index].outcome;
}

}  // namespace pinnace::torture
