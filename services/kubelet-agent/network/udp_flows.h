#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "services/kubelet-agent/network/network_view.h"

// UDP has no close, so the kernel sends a client that keeps its socket to the same place for as
// long as it keeps talking, even if the backend has gone. The conntrack entries of such flows must
// be deleted.
namespace pinnace::kubelet_agent {

// The backends that each UDP cluster IP and node port may lead to.
using UdpTargets = std::map<Ipv4Port, std::set<Ipv4Port>>;
UdpTargets UdpTargetsOf(const NetworkView& view);

// A conntrack entry.
struct UdpFlow {
  Ipv4Port asked;      // Where the client sends: the original destination.
  Ipv4Port answering;  // Where that leads: the source of the reply.

  friend auto operator<=>(const UdpFlow&, const UdpFlow&) = default;
};

// Returns the flows in `listing`, the output of `conntrack --dump`, that were addressed to a key of
// `targets` or to a Service that is gone, and lead elsewhere than they now may.
std::set<UdpFlow> StaleUdpFlows(absl::string_view listing, const UdpTargets& targets);

// Returns the `conntrack` command that deletes the flow's entry.
std::vector<std::string> CommandToDeleteFlow(const UdpFlow& flow);

}  // namespace pinnace::kubelet_agent
