#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "libs/codec/object_json.h"
#include "libs/text/json.h"

namespace pinnace {

// Explains why `object` lacks the top-level `field`, such as "kind". The explanation suggests
// `fix`, unless the field is there under a misspelt name or is indented into the metadata.
FieldProblem ExplainMissingField(const Json& object, absl::string_view field, std::string fix);

}  // namespace pinnace
