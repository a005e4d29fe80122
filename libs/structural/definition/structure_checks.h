#pragma once

#include "libs/object/field_errors.h"
#include "libs/structural/definition/walk.h"

namespace pinnace {

// Refuses a schema that is not structural. In a structural schema:
//   - each node has a type, unless it is an int-or-string or preserves unknown fields;
//   - allOf, anyOf, oneOf and not only restrict values, and say nothing of their structure;
//   - a field that they restrict at the root is also specified outside of them;
//   - the root's metadata restricts only the name and the generateName;
//   - each pattern compiles.
void CheckIsStructural(const JSONSchemaProps& root, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
