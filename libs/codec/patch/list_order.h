#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/types/span.h>

// The order of a merged list. Items are known here by a key: any text that tells them apart.
namespace pinnace {

// Returns the order of a list after a strategic merge patch, as positions in `merged`. The items in
// `wanted` come in that order, and the others in their `previous` order. When an item of each sort
// could come next, the wanted item does, unless the other was ahead of it before.
//
//   merged a b c x, wanted x c, previous a b c  ->  x a b c
std::vector<size_t> StrategicOrder(absl::Span<const std::string> merged,
                                   absl::Span<const std::string> wanted,
                                   absl::Span<const std::string> previous);

// Where one item of a merged list stands in the live list and in the applied list.
struct AppliedItem {
  static constexpr size_t kNone = -1;

  // kNone if the item is new, or if the applied item replaces several live ones.
  size_t live = kNone;
  size_t applied = kNone;
};

// Returns the items of a list after a server-side apply, in order. Applied items, which must have
// distinct keys, come in their order; the others keep their place as far as they can.
//
//   live a b c, applied x c  ->  a b x c
std::vector<AppliedItem> AppliedOrder(absl::Span<const std::string> live,
                                      absl::Span<const std::string> applied);

}  // namespace pinnace
