#pragma once

#include "libs/cel/context.h"
#include "libs/cel/value.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {

// Returns a value of an object as a rule sees it. Nothing is copied, so `json` and `schema` must
// outlive the result. A part that does not fit its schema is an error, once a rule reaches it.
//
// - An object's fields have escaped names. One that is null, or not in the schema, is absent.
// - A resource has apiVersion, kind, metadata.name and metadata.generateName.
// - On the left of `==`, a list of type set or map ignores order. On the left of `+`, a set skips
//   the items that it has, and a list of type map replaces those with the same keys.
cel::Value ViewThroughSchema(const Json& json, const StructuralSchema& schema, bool is_resource,
                             cel::Context& context);

}  // namespace pinnace
