#pragma once

#include <cstdint>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/cel/context.h"

namespace pinnace::cel {

// A compiled pattern in Go's syntax, which is RE2's.
class Regex;

// Returns a pattern that lasts as long as `context`, or InvalidArgument if it is malformed.
absl::StatusOr<const Regex*> CompileRegex(absl::string_view pattern, Context& context);

// Returns the cost of matching a text against a pattern, given their sizes.
uint64_t MatchCost(uint64_t text_size, uint64_t pattern_size);

}  // namespace pinnace::cel
