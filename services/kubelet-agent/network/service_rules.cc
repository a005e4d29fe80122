#include "services/kubelet-agent/network/service_rules.h"

#include <vector>

#include <absl/container/btree_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/substitute.h>

#include "libs/base/text.h"
#include "libs/object/well_known.h"
#include "services/kubelet-agent/network/backend_choice.h"

namespace pinnace::kubelet_agent {
namespace {

// Marks a packet for masquerading, with the same bit that kube-proxy uses.
constexpr char kMarkForMasquerade[] = "meta mark set meta mark | 0x4000";

// $0 is this node's pods, $1 the Services' range, and $2 the DNS server.
constexpr char kFixedChains[] = R"(  chain dispatch {
    ip daddr . meta l4proto . th dport vmap @cluster-ips
    ip daddr @node-addresses meta l4proto . th dport vmap @node-ports
  }
  chain prerouting {
    type nat hook prerouting priority -100
    jump dispatch
  }
  chain output {
    type nat hook output priority -100
    jump dispatch
  }
  chain postrouting {
    type nat hook postrouting priority 100
    meta mark & 0x4000 != 0 meta mark set meta mark ^ 0x4000 masquerade fully-random
    ip saddr . ip daddr @hairpins masquerade fully-random
    ip saddr $0 ip daddr != @pods masquerade fully-random
  }
  chain refuse {
    meta l4proto tcp reject with tcp reset
    reject
  }
  chain refuse-forwarded {
    type filter hook forward priority 0
    ip daddr $1 goto refuse
    ip daddr $0 oifname != "veth*" reject with icmp type host-unreachable
  }
  chain refuse-own {
    type filter hook output priority 0
    ct state new ip daddr $1 ip daddr != $2 goto refuse
  }
)";

// Builds one script.
class RuleWriter {
 public:
  std::string Render(const NetworkView& view, const std::set<Ipv4Address>& node_port_addresses) && {
    std::vector<std::string> addresses;
    for (const Ipv4Address address : node_port_addresses) addresses.push_back(address.ToString());
    std::vector<std::string> pods = {view.own_pods.ToString()};
    for (const PeerRoute& peer : view.peers) pods.push_back(peer.pods.ToString());
    for (const ServiceView& service : view.services) {
      if (!service.cluster_ip) continue;
      for (const ServicePortView& port : service.ports) {
        AddPort(service, *service.cluster_ip, port);
        for (const ServiceBackend& backend : port.backends) {
          if (!view.own_pods.Contains(backend.target.address)) continue;
          hairpins_.insert(absl::Substitute("$0 . $0", backend.target.address.ToString()));
        }
      }
    }
    return absl::StrCat(
        // The table is declared first, so that there is always one to delete.
        "table ip pinnace\ndelete table ip pinnace\ntable ip pinnace {\n",
        Collection("set pods", "ipv4_addr; flags interval", pods),
        Collection("set node-addresses", "ipv4_addr", addresses),
        Collection("set hairpins", "ipv4_addr . ipv4_addr", {hairpins_.begin(), hairpins_.end()}),
        Collection("map cluster-ips", "ipv4_addr . inet_proto . inet_service : verdict",
                   cluster_ips_),
        Collection("map node-ports", "inet_proto . inet_service : verdict", node_ports_),
        absl::Substitute(kFixedChains, view.own_pods.ToString(), kServiceRange.ToString(),
                         kClusterDnsAddress),
        chains_, "}\n");
  }

 private:
  // Returns the declaration of a set or a map.
  static std::string Collection(absl::string_view name, absl::string_view type,
                                const std::vector<std::string>& elements) {
    std::string text = absl::StrCat("  ", name, " {\n    type ", type, "\n");
    if (!elements.empty()) {
      absl::StrAppend(&text, "    elements = {\n      ", absl::StrJoin(elements, ",\n      "),
                      "\n    }\n");
    }
    return text + "  }\n";
  }

  void AddPort(const ServiceView& service, Ipv4Address cluster_ip, const ServicePortView& port) {
    if (port.backends.empty()) return;
    const std::string name =
        absl::StrJoin({service.ns, service.name, port.protocol, absl::StrCat(port.port)}, "/");
    const std::string to_any = AddBalancer("any/" + name, service, port, Reach::kCluster);
    const std::string to_local = service.internal_local || service.external_local
                                     ? AddBalancer("local/" + name, service, port, Reach::kThisNode)
                                     : "";

    cluster_ips_.push_back(absl::StrCat(cluster_ip.ToString(), " . ", port.protocol, " . ",
                                        port.port, " : ",
                                        service.internal_local ? to_local : to_any));
    if (port.node_port == 0) return;
    const std::string masqueraded = absl::StrCat(kMarkForMasquerade, " ", to_any);
    std::vector<std::string> rules = {masqueraded};
    if (service.external_local) {
      // externalTrafficPolicy applies only to clients outside the cluster.
      rules = {"ip saddr @pods " + masqueraded, "ip saddr @node-addresses " + masqueraded,
               to_local};
    }
    node_ports_.push_back(absl::StrCat(port.protocol, " . ", port.node_port, " : ",
                                       AddChain("node-port/" + name, rules)));
  }

  // Adds a chain that picks a backend, and returns the verdict that leads to it. With no targets
  // the chain is empty, and the packet goes on unchanged, to be refused.
  std::string AddBalancer(const std::string& name, const ServiceView& service,
                          const ServicePortView& port, Reach reach) {
    const std::vector<Ipv4Port> targets = TargetsOf(port, reach);
    if (targets.empty()) return AddChain(name, {});
    const std::string pick = service.sticky ? PickByClient(targets) : PickAtRandom(targets);
    return AddChain(name, {absl::StrCat("meta l4proto ", port.protocol, " dnat ip to ", pick)});
  }

  // Adds a chain, and returns the verdict that leads to it.
  std::string AddChain(const std::string& name, const std::vector<std::string>& rules) {
    absl::StrAppend(&chains_, "  chain ", name, " {\n");
    for (const std::string& rule : rules) absl::StrAppend(&chains_, "    ", rule, "\n");
    absl::StrAppend(&chains_, "  }\n");
    return "goto " + name;
  }

  // The elements of the sets and maps with these names.
  absl::btree_set<std::string> hairpins_;
  std::vector<std::string> cluster_ips_;
  std::vector<std::string> node_ports_;
  std::string chains_;
};

}  // namespace

std::string RenderServiceRules(const NetworkView& view,
                               const std::set<Ipv4Address>& node_port_addresses) {
  return RuleWriter().Render(view, node_port_addresses);
}

absl::Status ExplainLoadFailure(const absl::Status& outcome) {
  if (outcome.ok()) return outcome;
  if (absl::IsNotFound(outcome)) {
    return absl::NotFoundError(absl::StrCat(outcome.message(), "; install nftables"));
  }
  // For each error, nft prints a message, the line of the script, and a line that underlines it.
  constexpr size_t kLongestLine = 200;
  const std::vector<absl::string_view> lines = absl::StrSplit(outcome.message(), '\n');
  std::string message(Truncate(lines[0], kLongestLine));
  if (lines.size() > 1) {
    const absl::string_view rule = absl::StripAsciiWhitespace(lines[1]);
    absl::StrAppend(&message, " in `", Truncate(rule, kLongestLine), "`");
  }
  return absl::UnknownError(absl::StrCat(
      message,
      "; the agent needs CAP_NET_ADMIN, and a kernel with NF_TABLES_IPV4, NFT_CT, NFT_NAT, "
      "NFT_MASQ and NFT_REJECT"));
}

}  // namespace pinnace::kubelet_agent
