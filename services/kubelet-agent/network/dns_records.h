#pragma once

#include <set>
#include <string>
#include <vector>

#include "services/kubelet-agent/network/network_view.h"

namespace pinnace::kubelet_agent {

// The names under cluster.local, in the forms that dnsmasq reads.
struct DnsRecords {
  std::string hosts;     // A and PTR records, as a hosts file.
  std::string settings;  // SRV and CNAME records, which only dnsmasq's configuration can hold.
  std::vector<std::string> names_in_settings;  // The names that have a record in `settings`.
  std::set<std::string> outside_names;  // The targets of aliases that are outside the cluster.

  friend bool operator==(const DnsRecords&, const DnsRecords&) = default;
};

// Returns the records of the Services. An alias that leads into a cycle of aliases is left out, as
// dnsmasq would refuse to start.
DnsRecords RenderDnsRecords(const std::vector<ServiceView>& services);

}  // namespace pinnace::kubelet_agent
