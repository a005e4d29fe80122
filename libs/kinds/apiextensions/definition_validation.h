#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

// Validation of a CustomResourceDefinition that has its defaults.
namespace pinnace {

// Validates a whole definition. The content of its schemas is checked here only if it is being
// created, and otherwise by ValidateDefinitionUpdate(), which skips those that have not changed.
void ValidateDefinition(const apiextensions::v1::CustomResourceDefinition& definition,
                        FieldErrors& errors);

void ValidateDefinitionUpdate(const apiextensions::v1::CustomResourceDefinition& definition,
                              const apiextensions::v1::CustomResourceDefinition& old,
                              FieldErrors& errors);

// Validates a write to the status subresource, which may list any storedVersions at all.
void ValidateDefinitionStatus(const apiextensions::v1::CustomResourceDefinitionStatus& status,
                              FieldErrors& errors);

}  // namespace pinnace
