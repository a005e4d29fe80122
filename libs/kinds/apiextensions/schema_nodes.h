#pragma once

#include <string>
#include <vector>

#include "libs/object/field_errors.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

// What is done to each node of an openAPIV3Schema alone. What a schema means is in libs/structural.
namespace pinnace {

// Gives one spelling to what protobuf and JSON can spell in several ways, so that a schema that is
// sent again is stored as the same bytes. Defaults, enums and examples become canonical JSON.
void CanonicalizeSchema(apiextensions::v1::JSONSchemaProps& schema);

// Refuses what protobuf can carry and JSON cannot: a default, enum or example that is malformed or
// nests past kMaxMessageDepth, and a bound that is not finite. Returns whether the schema passed.
bool ValidateSchemaIsJson(const apiextensions::v1::JSONSchemaProps& schema, const FieldPath& path,
                          FieldErrors& errors);

// Appends the formats of strings that Kubernetes does not know, and so never checks.
void AppendUnrecognizedFormats(const apiextensions::v1::JSONSchemaProps& schema,
                               std::vector<std::string>& formats);

}  // namespace pinnace
