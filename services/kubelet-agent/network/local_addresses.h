#pragma once

#include <set>

#include <absl/status/statusor.h>

#include "libs/base/ip_address.h"

namespace pinnace::kubelet_agent {

// The IPv4 addresses of this machine's interfaces.
absl::StatusOr<std::set<Ipv4Address>> LocalAddresses();

// Where node ports are open: on the `local` addresses, but for loopback and the DNS server's. The
// pods' gateway exists only while there are pods. It is always included, so that the first pod and
// the last change no rule.
std::set<Ipv4Address> NodePortAddresses(std::set<Ipv4Address> local, Ipv4Range own_pods);

}  // namespace pinnace::kubelet_agent
