#pragma once

#include <set>
#include <string>

#include <absl/status/status.h>

#include "services/kubelet-agent/network/network_view.h"

namespace pinnace::kubelet_agent {

// Returns a script for `nft -f` that replaces the table `ip pinnace` in one transaction, and
// touches no other. Connections that are open keep their backend, as the kernel remembers it.
//
// A new connection finds its Service's chain in a map, which picks a backend and rewrites the
// destination. A connection that has no backend is refused. The source is rewritten only where the
// reply would otherwise go astray:
//   - at a node port, unless externalTrafficPolicy is Local;
//   - when a pod is sent to itself;
//   - when a pod's packet leaves the pod network.
//
// Of the kernel's options for nftables, the script needs only NFT_CT, NFT_NAT, NFT_MASQ and
// NFT_REJECT. Small kernels such as LinuxKit's have no `fib` to say what is local, so the node's
// addresses are listed.
std::string RenderServiceRules(const NetworkView& view,
                               const std::set<Ipv4Address>& node_port_addresses);

// Takes the outcome of running `nft -f`, and cuts a failure down to one line that says what to do.
absl::Status ExplainLoadFailure(const absl::Status& outcome);

}  // namespace pinnace::kubelet_agent
