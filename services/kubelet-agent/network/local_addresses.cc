#include "services/kubelet-agent/network/local_addresses.h"

#include <arpa/inet.h>
#include <ifaddrs.h>

#include <cerrno>
#include <memory>

#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {

absl::StatusOr<std::set<Ipv4Address>> LocalAddresses() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return absl::ErrnoToStatus(errno, "cannot list the interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  std::set<Ipv4Address> addresses;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET) continue;
    const in_addr address = reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr;
    addresses.insert({ntohl(address.s_addr)});
  }
  return addresses;
}

std::set<Ipv4Address> NodePortAddresses(std::set<Ipv4Address> local, Ipv4Range own_pods) {
  std::erase_if(local, [&](Ipv4Address address) {
    return kIpv4Loopback.Contains(address) || address.ToString() == kClusterDnsAddress;
  });
  // The CNI plugin takes the first host of the range for the gateway.
  const Ipv4Address gateway = {own_pods.first.bits + 1};
  local.insert(gateway);
  return local;
}

}  // namespace pinnace::kubelet_agent
