#include "services/kubelet-agent/network/dns_records.h"

#include <map>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {
namespace {

// The target of each ExternalName Service, by the Service's full name.
using Aliases = std::map<std::string, std::string>;

// The most aliases in a row that a resolver can be expected to follow.
constexpr int kLongestAliasChain = 8;

// Whether the chain of aliases from `name` soon ends at a name that is not an alias.
bool LeadsSomewhere(const std::string& name, const Aliases& aliases) {
  auto step = aliases.find(name);
  for (int i = 0; i < kLongestAliasChain && step != aliases.end(); ++i) {
    step = aliases.find(step->second);
  }
  return step == aliases.end();
}

void AddAliases(const Aliases& aliases, DnsRecords& records) {
  for (const auto& [name, target] : aliases) {
    if (!LeadsSomewhere(name, aliases)) continue;
    // The time to live is spelt out, or a target that is a number would be taken for it.
    absl::StrAppend(&records.settings, "cname=", name, ",", target, ",5\n");
    records.names_in_settings.push_back(name);
    if (!absl::EndsWith(target, absl::StrCat(".", kClusterDomain))) {
      records.outside_names.insert(target);
    }
  }
}

void AddAddresses(const std::string& name, const ServiceView& service, DnsRecords& records) {
  if (service.cluster_ip) {
    absl::StrAppend(&records.hosts, service.cluster_ip->ToString(), " ", name, "\n");
  }
  for (const NamedAddress& member : service.members) {
    // A reverse lookup gives the first name.
    absl::StrAppend(&records.hosts, member.address.ToString(), " ", member.hostname, ".", name, " ",
                    name, "\n");
  }
}

void AddSrv(const std::string& name, const ServiceView& service, const ServicePortView& port,
            DnsRecords& records) {
  std::set<std::string> targets;
  if (service.cluster_ip) {
    targets.insert(absl::StrCat(name, ",", port.port));
  } else {
    for (const ServiceBackend& backend : port.backends) {
      if (!backend.ready) continue;
      targets.insert(absl::StrCat(backend.hostname, ".", name, ",", backend.target.port));
    }
  }
  if (targets.empty()) return;
  const std::string srv_name = absl::StrCat("_", port.name, "._", port.protocol, ".", name);
  records.names_in_settings.push_back(srv_name);
  for (const std::string& target : targets) {
    absl::StrAppend(&records.settings, "srv-host=", srv_name, ",", target, ",0,100\n");
  }
}

}  // namespace

DnsRecords RenderDnsRecords(const std::vector<ServiceView>& services) {
  // A port's name must fit in one DNS label, together with its underscore.
  constexpr size_t kLongestPortName = 62;
  DnsRecords records;
  Aliases aliases;
  for (const ServiceView& service : services) {
    const std::string name = absl::StrCat(service.name, ".", service.ns, ".svc.", kClusterDomain);
    if (!service.external_name.empty()) aliases[name] = service.external_name;
    AddAddresses(name, service, records);
    for (const ServicePortView& port : service.ports) {
      if (port.name.empty() || port.name.size() > kLongestPortName) continue;
      AddSrv(name, service, port, records);
    }
  }
  AddAliases(aliases, records);
  return records;
}

}  // namespace pinnace::kubelet_agent
