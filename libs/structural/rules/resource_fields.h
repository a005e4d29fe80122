#pragma once

#include "libs/structural/structural_schema.h"

namespace pinnace {

// Returns a schema whose properties are what a rule sees of every resource, whether or not the
// resource's own schema declares them: apiVersion, kind, metadata.name and metadata.generateName.
const StructuralSchema& ResourceFields();

// Whether a resource's schema lacks one of those, so that they replace its own.
bool NeedsResourceFields(const StructuralSchema& resource);

}  // namespace pinnace
