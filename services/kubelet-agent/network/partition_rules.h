#pragma once

#include <set>
#include <string>
#include <vector>

#include "services/kubelet-agent/network/network_view.h"

namespace pinnace::kubelet_agent {

// A script for `nft -f` that cuts a node's pods off, by replacing the table `ip pinnace-partition`.
// Packets are dropped in silence, also those of open connections, and after a Service has chosen
// their destination.
//
// Pods with addresses of their own reach only each other and their node. Those with hostNetwork
// cannot be told from the machine, so the machine is cut off from the `peers` and their pods. Only
// the TCP ports that it takes to heal the fault stay open between machines: `control_ports`, and
// the usual ones of the control plane, etcd and SSH.
std::string RenderPartitionRules(Ipv4Range own_pods, const std::vector<PeerRoute>& peers,
                                 std::set<int> control_ports);

// The table is declared first, so that there is always one to delete.
inline constexpr char kRemovePartitionRules[] =
    "table ip pinnace-partition\ndelete table ip pinnace-partition\n";

}  // namespace pinnace::kubelet_agent
