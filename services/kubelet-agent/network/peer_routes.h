#pragma once

#include <string>
#include <vector>

#include "services/kubelet-agent/network/network_view.h"

namespace pinnace::kubelet_agent {

inline constexpr char kRouteTablePath[] = "/proc/net/route";

// Commands for `ip -batch` that leave exactly the `wanted` routes, or nothing if that is so
// already. `table` is the text of /proc/net/route. The agent knows its own routes there by their
// metric.
std::string PlanRoutes(absl::string_view table, const std::vector<PeerRoute>& wanted);

// The routes to other nodes that `table` has.
std::vector<PeerRoute> PeersIn(absl::string_view table);

}  // namespace pinnace::kubelet_agent
