#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/types/span.h>

// The order of a merged list. Items are known here by a key: any text that tells them apart.
namespace pinnace {

// After a strategic merge patch. Gives positions in `merged`. The items in `wanted` come in that
// order, and the rest in their `previous` order; of the two that could come next, the wanted one
// does, unless the other was ahead of it.
//
//   merged a b c x, wanted x c, previous a b c  ->  x a b c
std::vector<size_t> StrategicOrder(absl::Span<const std::string> merged,
                                   absl::Span<const std::string> wanted,
                                   absl::Span<const std::string> previous);

struct AppliedItem {
  static constexpr size_t kNone = -1;

  size_t live = kNone;  // Also kNone for an applied item that replaces several live ones.
  size_t applied = kNone;
};

// After a server-side apply. Gives each item's positions in the two lists. Applied items, which
// must have distinct keys, come in their order; the others keep their place as far as they can.
//
//   live a b c, applied x c  ->  a b x c
std::vector<AppliedItem> AppliedOrder(absl::Span<const std::string> live,
                                      absl::Span<const std::string> applied);

}  // namespace pinnace
