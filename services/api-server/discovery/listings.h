#pragma once

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/text/json.h"
#include "services/api-server/discovery/catalog.h"

// The documents from which a client learns what is served.
namespace pinnace::api_server {

Json ListPaths();        // /
Json DescribeVersion();  // /version

// The first form of discovery, which takes a request for each group.
Json ListCoreVersions(absl::string_view host);  // /api
Json ListGroups();                              // /apis
Json DescribeGroup(const ApiGroup& group);      // /apis/apps
Json ListResources(const ApiGroup& group);      // /apis/apps/v1

// The second: /api or /apis with all that is beneath it, as an APIGroupDiscoveryList.
Json ListAggregated(absl::Span<const ApiGroup> groups);

}  // namespace pinnace::api_server
