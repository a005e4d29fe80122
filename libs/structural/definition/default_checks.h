#pragma once

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"

namespace pinnace {

// Refuses each default of a structural schema that has unknown fields, breaks its schema's keywords
// or spoils the metadata of an embedded resource. As in Kubernetes, the defaults beneath
// additionalProperties are not checked. rules/rules.h holds defaults to the CEL rules.
void CheckSchemaDefaults(const StructuralSchema& root, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
