#pragma once

#include <cstdint>
#include <optional>

#include <absl/strings/string_view.h>

namespace pinnace {

// Returns the nanoseconds of a string with `format: duration`. That is a duration of Go, or else
// any text in which a number is followed by a unit.
//
//   ParseSchemaDuration("1h30m")
//   ParseSchemaDuration("3 weeks and 2d")
std::optional<int64_t> ParseSchemaDuration(absl::string_view text);

}  // namespace pinnace
