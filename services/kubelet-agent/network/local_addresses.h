#pragma once

#include <set>

#include <absl/status/statusor.h>

#include "libs/base/ip_address.h"

namespace pinnace::kubelet_agent {

// Returns the IPv4 addresses of this machine's interfaces.
absl::StatusOr<std::set<Ipv4Address>> LocalAddresses();

// Returns the addresses on which node ports are open: all the `local` ones, except loopback and the
// DNS server's. The pods' gateway exists only while there are pods, but it is always included, so
// that the rules do not change when the first pod starts or the last pod ends.
std::set<Ipv4Address> NodePortAddresses(std::set<Ipv4Address> local, Ipv4Range own_pods);

}  // namespace pinnace::kubelet_agent
