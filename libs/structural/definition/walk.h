#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {

using apiextensions::v1::JSONSchemaProps;
using PropsVisitor = absl::FunctionRef<void(const JSONSchemaProps& props, const FieldPath& path)>;

// Calls `visit` for each schema of allOf, anyOf, oneOf and not.
void ForEachJunctor(const JSONSchemaProps& props, const FieldPath& path, PropsVisitor visit);

// Calls `visit` for each schema directly beneath `props` that is not that of a property or of the
// additional properties, including those under keywords that Kubernetes refuses.
void ForEachUnnamedChild(const JSONSchemaProps& props, const FieldPath& path, PropsVisitor visit);

// Returns the schema of the property `name`, or null if there is none.
const JSONSchemaProps* FindPropertyProps(const JSONSchemaProps& props, const std::string& name);

// Whether the schema has a default other than null.
bool HasDefault(const JSONSchemaProps& props);

// Reports a `type` that should have been another: as required if it is empty, or else as invalid.
void RefuseSchemaType(const JSONSchemaProps& props, const FieldPath& path, absl::string_view detail,
                      FieldErrors& errors);

}  // namespace pinnace
