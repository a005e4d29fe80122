#pragma once

#include <string>

#include "services/kubelet-agent/network/network_view.h"

namespace pinnace {

// A script for `nft -f` that replaces the table `ip pinnace` in one transaction, and touches no
// other. Connections that are open keep their backend, as the kernel remembers it.
//
// A new connection finds its Service's chain in a map, which picks a backend and rewrites the
// destination. One that has no backend is refused. The source is rewritten only where the reply
// would otherwise go astray:
//   - at a node port, unless externalTrafficPolicy is Local;
//   - when a pod is sent to itself;
//   - when a pod's packet leaves the pod network.
std::string RenderServiceRules(const NetworkView& view);

}  // namespace pinnace
