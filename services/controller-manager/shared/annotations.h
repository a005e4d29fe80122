#pragma once

#include <cstdint>
#include <optional>

#include <absl/strings/numbers.h>
#include <absl/strings/string_view.h>

namespace pinnace::controller_manager {

// Parses an annotation in which a controller keeps a count. Users can edit annotations, so this
// returns nothing unless the text is a number that is not negative, and to which 1 can be added.
inline std::optional<int> ParseCountAnnotation(absl::string_view text) {
  int count = 0;
  if (!absl::SimpleAtoi(text, &count) || count < 0 || count == INT32_MAX) return std::nullopt;
  return count;
}

}  // namespace pinnace::controller_manager
