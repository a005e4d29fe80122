#pragma once

#include <set>
#include <string>
#include <vector>

#include "services/kubelet-agent/network/network_view.h"

namespace pinnace::kubelet_agent {

// Returns a script for `nft -f` that cuts a node's pods off, by replacing the table
// `ip pinnace-partition`. Packets are dropped silently, including those of open connections. The
// rules see a packet after a Service has chosen its destination.
//
// Pods with addresses of their own reach only each other and their node. Those with hostNetwork
// cannot be told from the machine, so the machine is cut off from the `peers` and their pods. Only
// the TCP ports that it takes to heal the fault stay open between machines: `control_ports`, and
// the usual ones of the control plane, etcd and SSH.
std::string RenderPartitionRules(Ipv4Range own_pods, const std::vector<PeerRoute>& peers,
                                 std::set<int> control_ports);

// A script that ends a partition. It declares the table first, so that there is one to delete.
inline constexpr char kRemovePartitionRules[] =
    "table ip pinnace-partition\ndelete table ip pinnace-partition\n";

}  // namespace pinnace::kubelet_agent
