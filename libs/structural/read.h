#pragma once

#include <memory>

#include "libs/structural/structural_schema.h"

namespace pinnace {

namespace apiextensions::v1 {
class JSONSchemaProps;
}  // namespace apiextensions::v1

// Returns the tree of an openAPIV3Schema that CheckDefinitionSchema() has accepted. It compiles no
// pattern and no rule. Of any other schema, it leaves out what a structural schema cannot say.
std::shared_ptr<const StructuralSchema> ReadStructuralSchema(
    const apiextensions::v1::JSONSchemaProps& props);

}  // namespace pinnace
