#pragma once

#include <string>

#include <absl/status/status.h>

#include "libs/schema/schema.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {

// Returns the Schema by which server-side apply merges the objects of a custom kind, and by which
// their managedFields are recorded. `name` is the kind, such as "Widget", and `api_version` is
// such as "example.com/v1". The result does not point into `root`.
//
// The metadata of the root and of embedded resources is an ObjectMeta. Where the schema preserves
// unknown fields, their structure is deduced: objects are granular, and lists are atomic.
SharedSchema MergeSchemaOf(const StructuralSchema& root, std::string name, std::string api_version);

// Fails if an apply configuration has a field that `schema` does not declare, or a value of the
// wrong type. Null fits anywhere. `schema` must have come from MergeSchemaOf().
absl::Status CheckFitsMergeSchema(const Schema& schema, const Json& configuration);

}  // namespace pinnace
