#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "services/kubelet-agent/network/network_view.h"

// UDP has no close, so the kernel sends a client that keeps its socket to the same place for as
// long as it keeps talking, even if the backend has gone. Such flows must be forgotten.
namespace pinnace::kubelet_agent {

// The backends that each UDP cluster IP and node port may lead to.
using UdpTargets = std::map<Ipv4Port, std::set<Ipv4Port>>;
UdpTargets UdpTargetsOf(const NetworkView& view);

struct UdpFlow {
  Ipv4Port asked;
  Ipv4Port answering;

  friend auto operator<=>(const UdpFlow&, const UdpFlow&) = default;
};

// The flows in `listing`, the output of `conntrack --dump`, that were addressed to a key of
// `targets` or to a Service that is gone, and lead elsewhere than they now may.
std::set<UdpFlow> StaleUdpFlows(absl::string_view listing, const UdpTargets& targets);

std::vector<std::string> CommandToDeleteFlow(const UdpFlow& flow);

}  // namespace pinnace::kubelet_agent
