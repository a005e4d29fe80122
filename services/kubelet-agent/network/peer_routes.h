#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "services/kubelet-agent/network/network_view.h"

namespace pinnace::kubelet_agent {

inline constexpr char kRouteTablePath[] = "/proc/net/route";

// Returns commands for `ip -batch` that leave exactly the `wanted` routes, or an empty string if
// the routes are right already. `table` is the text of /proc/net/route, in which the agent knows
// its own routes by their metric.
std::string PlanRoutes(absl::string_view table, const std::vector<PeerRoute>& wanted);

// Returns the routes to other nodes that `table`, the text of /proc/net/route, has.
std::vector<PeerRoute> PeersIn(absl::string_view table);

}  // namespace pinnace::kubelet_agent
