#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

// Validation of a definition's spec.versions.
//
// Kubernetes validates an older form of the definition, in which a schema, subresources, columns or
// selectable fields that all versions share stand once in the spec. Errors have that form's paths:
//
//   spec.validation.openAPIV3Schema           if all versions have the same schema
//   spec.versions[1].schema.openAPIV3Schema   if they do not
namespace pinnace {

// Validates all of the versions but the content of their schemas.
void ValidateVersions(const apiextensions::v1::CustomResourceDefinitionSpec& spec,
                      FieldErrors& errors);

// Validates the content of the schemas, which is most of a definition's cost. A schema that has
// passed before, in another version or in `old`, is not checked again. `old` is null on creation.
void ValidateVersionSchemas(const apiextensions::v1::CustomResourceDefinitionSpec& spec,
                            const apiextensions::v1::CustomResourceDefinitionSpec* old,
                            FieldErrors& errors);

}  // namespace pinnace
