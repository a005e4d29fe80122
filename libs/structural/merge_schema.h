#pragma once

#include <string>

#include "libs/schema/schema.h"
#include "libs/structural/structural_schema.h"

namespace pinnace {

// Returns the Schema by which server-side apply merges the objects of a custom kind, and by which
// their managedFields are recorded. `name` is the kind, such as "Widget", and `api_version` is
// such as "example.com/v1". The result does not point into `root`.
//
// The metadata of the root and of embedded resources is an ObjectMeta. Where the schema preserves
// unknown fields, their structure is deduced: objects are granular, and lists are atomic.
SharedSchema MergeSchemaOf(const StructuralSchema& root, std::string name, std::string api_version);

}  // namespace pinnace
