#pragma once

#include <absl/strings/string_view.h>

namespace pinnace {

// A field selector that selects nothing, as no object can have this name. Watches are indexed by
// name, so it costs nothing.
inline constexpr char kSelectNothing[] = "metadata.name=/";

// Whether the text of a label or field selector requires nothing, and so selects every object. A
// template such as "$A,$B" gives such a text when its variables are not set.
inline bool IsBlankSelector(absl::string_view text) {
  return text.find_first_not_of(" \t\r\n,") == absl::string_view::npos;
}

}  // namespace pinnace
