#pragma once

#include <memory>

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"

namespace pinnace {

namespace apiextensions::v1 {
class JSONSchemaProps;
}  // namespace apiextensions::v1

// The limits of one openAPIV3Schema. Its root is at depth 1, and each property, item schema or
// alternative is a node one level below its parent.
inline constexpr int kMaxSchemaDepth = 64;
inline constexpr int kMaxSchemaNodes = 100'000;
// The deepest nesting of a default or of a choice of an enum.
inline constexpr int kMaxSchemaValueNesting = 100;
// The most RE2 instructions that all the distinct patterns of a schema may compile to.
inline constexpr int kMaxPatternInstructions = 1'000'000;

struct SchemaCheckOptions {
  bool status_subresource = false;  // Whether the schema's version has the status subresource.
};

// Reports all that Kubernetes has against one openAPIV3Schema of a CustomResourceDefinition: its
// keywords, its structure, its defaults and its CEL rules. A schema that is too deep or has too
// many nodes gets that one error.
//
//   const FieldPath validation("spec.validation");
//   CheckDefinitionSchema(props, {}, validation.Child("openAPIV3Schema"), errors);
//
// Returns the schema's tree, even if there are errors, or null if no tree can stand for it.
std::shared_ptr<const StructuralSchema> CheckDefinitionSchema(
    const apiextensions::v1::JSONSchemaProps& props, const SchemaCheckOptions& options,
    const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
