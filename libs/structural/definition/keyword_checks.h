#pragma once

#include "libs/object/field_errors.h"
#include "libs/structural/definition/walk.h"

namespace pinnace {

// Refuses, in a root schema and all beneath it, the keywords that Kubernetes does not support, the
// defaults that stand where none may, and list and map types that do not fit their schemas.
void CheckSchemaKeywords(const JSONSchemaProps& root, const FieldPath& path, FieldErrors& errors);

// Refuses the root keywords that would bear on `status`, which its subresource validates alone.
void CheckRootWithStatus(const JSONSchemaProps& root, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
