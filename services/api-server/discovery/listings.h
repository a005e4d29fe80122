#pragma once

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/text/json.h"
#include "services/api-server/discovery/api_groups.h"

// The documents from which a client learns what is served. Each is shown with its path.
namespace pinnace::api_server {

Json ListPaths(absl::Span<const ApiGroup> groups);  // /
Json DescribeVersion();                             // /version

// Unaggregated discovery, which takes a request for each version of each group.
Json ListCoreVersions(const ApiGroup& core_group, absl::string_view host);  // /api
Json ListGroups(absl::Span<const ApiGroup> named_groups);                   // /apis
Json DescribeGroup(const ApiGroup& group);                                  // /apis/apps
Json ListResources(const ApiGroupVersion& group_version);                   // /apis/apps/v1

// Aggregated discovery: /api or /apis with all that is beneath it, as an APIGroupDiscoveryList.
Json ListAggregated(absl::Span<const ApiGroup> groups);

}  // namespace pinnace::api_server
