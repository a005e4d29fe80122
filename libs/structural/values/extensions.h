#pragma once

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

// The validation of a value by the x-kubernetes-* extensions of its schema, and of those beneath
// it. Here the key of a map appears in a path as `[key]`.
namespace pinnace {

// Refuses repeated items in each list of type set, and repeated keys in each list of type map.
void ValidateListTypes(const Json& value, const StructuralSchema& schema, const FieldPath& path,
                       FieldErrors& errors);

// Validates the apiVersion, kind and metadata of each embedded resource.
void ValidateEmbeddedResources(const Json& value, const StructuralSchema& schema,
                               const FieldPath& path, FieldErrors& errors);

// Validates the apiVersion, kind and metadata of one resource. It need not have a name.
void ValidateResourceMeta(const Json& resource, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
