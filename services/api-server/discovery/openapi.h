#pragma once

#include <string>

#include <absl/types/span.h>

#include "services/api-server/discovery/api_groups.h"

// Describes the API in OpenAPI. kubectl reads more than the schemas: from the operations it learns
// a resource's kind, its patch formats, and whether the server validates fields.
namespace pinnace::api_server {

// Returns the OpenAPI v3 document of one version of one group.
std::string OpenApiV3Json(const ApiGroupVersion& group_version);

// Each of these returns the OpenAPI v2 document, which holds all the groups.
std::string OpenApiV2Json(absl::Span<const ApiGroup> groups);
std::string OpenApiV2Protobuf(absl::Span<const ApiGroup> groups);

}  // namespace pinnace::api_server
