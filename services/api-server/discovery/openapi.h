#pragma once

#include <absl/types/span.h>

#include "libs/text/json.h"
#include "services/api-server/discovery/api_groups.h"

// Describes the API in OpenAPI. kubectl reads more than the schemas: from the operations it learns
// a resource's kind, its patch formats, and whether the server validates fields.
namespace pinnace::api_server {

// Returns the OpenAPI v3 document of one version of one group.
Json DescribeInOpenApiV3(const ApiGroupVersion& group_version);

// Returns the OpenAPI v2 document, which holds all the groups.
Json DescribeInOpenApiV2(absl::Span<const ApiGroup> groups);

}  // namespace pinnace::api_server
