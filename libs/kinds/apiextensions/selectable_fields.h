#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {

// Validates the selectableFields of `version`, which `path` names, against its schema: at most
// eight different paths, each to a string, a boolean or an integer outside the metadata.
void ValidateSelectableFields(const apiextensions::v1::CustomResourceDefinitionVersion& version,
                              const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
