#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

// Kubernetes reads two things that libyaml refuses: the escape \' in double quotes, and a plain
// value in brackets that ends in a colon, as in {a: foo:, b: c}. Only a parser can tell where those
// are, so a marker character, the "mark", is inserted at every place that looks like one. The mark
// makes a real occurrence valid, leaves the structure unchanged anywhere else, and is removed from
// each scalar after parsing.
//
// The mark is U+10FFFF, which Unicode keeps for a program's own use.
namespace pinnace {

// Returns `text` with marks. Returns nothing if the text needs none, is not UTF-8, or has something
// like a mark already.
std::optional<std::string> MarkYaml(absl::string_view text);

// Returns a scalar of a marked text as its author meant it.
std::string UnmarkScalar(absl::string_view scalar);

}  // namespace pinnace
