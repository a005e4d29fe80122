#pragma once

#include "libs/catalog/catalog.h"
#include "libs/codec/object_json.h"
#include "libs/text/json.h"

namespace pinnace {

// Says why the `apiVersion` and `kind` of `object` name no kind of `catalog`, and what was probably
// meant. The object must state a `kind`.
FieldProblem ExplainUnknownKind(const Catalog& catalog, const Json& object);

}  // namespace pinnace
