#pragma once

#include "libs/text/json.h"
#include "services/api-server/discovery/catalog.h"

// The API in OpenAPI. kubectl reads more than the schemas: it finds a resource's kind, its patch
// formats and whether the server validates fields from the operations.
namespace pinnace::api_server {

Json DescribeInOpenApiV3(const ApiGroup& group);

// One document holds all the groups.
Json DescribeInOpenApiV2();

}  // namespace pinnace::api_server
