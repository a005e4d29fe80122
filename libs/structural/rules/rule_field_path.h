#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/structural/structural_schema.h"

namespace pinnace {

// Returns a rule's fieldPath as an error spells it, or nothing if it is malformed or leads to no
// field of `schema`. A path has no indexes.
//
//   ResolveRuleFieldPath(".spec.labels['a.b']", schema)  // "spec.labels[a.b]"
std::optional<std::string> ResolveRuleFieldPath(absl::string_view path,
                                                const StructuralSchema& schema);

}  // namespace pinnace
