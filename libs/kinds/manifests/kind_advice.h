#pragma once

#include "libs/codec/object_json.h"
#include "libs/text/json.h"

namespace pinnace {

// Says why the `apiVersion` and `kind` of `object` name no kind, and what was probably meant.
FieldProblem ExplainUnknownKind(const Json& object);

}  // namespace pinnace
