#include "services/kubelet-agent/network/peer_routes.h"

#include <arpa/inet.h>

#include <bit>
#include <map>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace pinnace::kubelet_agent {
namespace {

constexpr char kPeerMetric[] = "244";

// Returns the gateway of each range for which the agent has added a route.
std::map<Ipv4Range, Ipv4Address> PeerRoutesIn(absl::string_view table) {
  enum Column { kDestination = 1, kGateway = 2, kMetric = 6, kMask = 7 };
  std::map<Ipv4Range, Ipv4Address> routes;
  for (const absl::string_view line : absl::StrSplit(table, '\n')) {
    const std::vector<absl::string_view> cells = absl::StrSplit(line, '\t');
    if (cells.size() <= kMask || cells[kMetric] != kPeerMetric) continue;
    uint32_t destination = 0;
    uint32_t gateway = 0;
    uint32_t mask = 0;
    const bool parsed = absl::SimpleHexAtoi(cells[kDestination], &destination) &&
                        absl::SimpleHexAtoi(cells[kGateway], &gateway) &&
                        absl::SimpleHexAtoi(cells[kMask], &mask);
    if (!parsed) continue;
    const Ipv4Range range{.first = {ntohl(destination)}, .prefix_length = std::popcount(mask)};
    routes[range] = Ipv4Address{ntohl(gateway)};
  }
  return routes;
}

}  // namespace

std::string PlanRoutes(absl::string_view table, const std::vector<PeerRoute>& wanted) {
  std::map<Ipv4Range, Ipv4Address> found = PeerRoutesIn(table);
  std::string commands;
  for (const PeerRoute& peer : wanted) {
    const auto route = found.extract(peer.pods);
    if (!route.empty() && route.mapped() == peer.node) continue;
    absl::StrAppend(&commands, "route replace ", peer.pods.ToString(), " via ",
                    peer.node.ToString(), " metric ", kPeerMetric, "\n");
  }
  for (const auto& [pods, gateway] : found) {
    absl::StrAppend(&commands, "route delete ", pods.ToString(), " metric ", kPeerMetric, "\n");
  }
  return commands;
}

std::vector<PeerRoute> PeersIn(absl::string_view table) {
  std::vector<PeerRoute> peers;
  for (const auto& [pods, gateway] : PeerRoutesIn(table)) peers.push_back({pods, gateway});
  return peers;
}

}  // namespace pinnace::kubelet_agent
