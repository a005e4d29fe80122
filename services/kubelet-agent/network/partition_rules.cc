#include "services/kubelet-agent/network/partition_rules.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>

namespace pinnace::kubelet_agent {
namespace {

// The default ports of SSH, etcd (two), the api-server (two) and the scheduler.
constexpr int kUsualControlPorts[] = {22, 2379, 2380, 21051, 21443, 21052};

// $0 is this node's pods, $1 the other nodes' pods, $2 those nodes, and $3 the open ports. The
// chains come after the chains that rewrite a destination, and before those that reject packets.
constexpr char kPartitionTable[] = R"(table ip pinnace-partition {
  set other-pods { type ipv4_addr; flags interval;$1 }
  set other-nodes { type ipv4_addr;$2 }
  chain between-nodes {
    tcp dport { $3 } accept
    tcp sport { $3 } accept
    drop
  }
  chain forward {
    type filter hook forward priority -10
    ip saddr $0 ip daddr $0 accept
    ip saddr $0 drop
    ip daddr $0 drop
    ip saddr @other-pods drop
    ip daddr @other-pods drop
    ip daddr @other-nodes drop
  }
  chain input {
    type filter hook input priority -10
    ip saddr @other-pods drop
    ip saddr @other-nodes goto between-nodes
  }
  chain output {
    type filter hook output priority -10
    ip daddr @other-pods drop
    ip daddr @other-nodes goto between-nodes
  }
}
)";

// Returns the clause that fills a set, or nothing for an empty set, as nft refuses an empty list.
std::string ElementsClause(const std::set<std::string>& elements) {
  if (elements.empty()) return "";
  return absl::StrCat(" elements = { ", absl::StrJoin(elements, ", "), " };");
}

}  // namespace

std::string RenderPartitionRules(Ipv4Range own_pods, const std::vector<PeerRoute>& peers,
                                 std::set<int> control_ports) {
  std::set<std::string> pods;
  std::set<std::string> nodes;
  for (const PeerRoute& peer : peers) {
    pods.insert(peer.pods.ToString());
    nodes.insert(peer.node.ToString());
  }
  for (const int port : kUsualControlPorts) control_ports.insert(port);
  return absl::StrCat(kRemovePartitionRules,
                      absl::Substitute(kPartitionTable, own_pods.ToString(), ElementsClause(pods),
                                       ElementsClause(nodes), absl::StrJoin(control_ports, ", ")));
}

}  // namespace pinnace::kubelet_agent
