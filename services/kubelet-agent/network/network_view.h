#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libs/base/ip_address.h"
#include "libs/contracts/service_range.h"
#include "libs/object/object_table.h"

// The cluster as one node's network sees it. Rules, routes and records are made from this alone,
// and it holds only numbers and DNS names, so no text of a user's reaches them unchecked.
namespace pinnace::kubelet_agent {

// Where another node's pods are.
struct PeerRoute {
  Ipv4Range pods;
  Ipv4Address node;

  friend auto operator<=>(const PeerRoute&, const PeerRoute&) = default;
};

struct ServiceBackend {
  Ipv4Port target;
  std::string hostname;  // Its name under a headless Service.
  bool local = false;    // On this node.
  bool ready = false;    // If not, it is terminating and still serves.
};

struct ServicePortView {
  std::string name;      // May be empty.
  std::string protocol;  // "tcp", "udp" or "sctp".
  uint16_t port = 0;
  uint16_t node_port = 0;                // 0 for none.
  std::vector<ServiceBackend> backends;  // By address, each once.
};

struct NamedAddress {
  std::string hostname;
  Ipv4Address address;

  friend auto operator<=>(const NamedAddress&, const NamedAddress&) = default;
};

struct ServiceView {
  std::string ns;
  std::string name;
  std::optional<Ipv4Address> cluster_ip;  // None if it is headless or an alias.
  std::string external_name;              // Without a final dot.
  bool sticky = false;                    // sessionAffinity is ClientIP.
  bool internal_local = false;            // The traffic policies.
  bool external_local = false;
  std::vector<ServicePortView> ports;
  std::vector<NamedAddress> members;  // The ready endpoints of a headless Service, sorted.
};

struct NetworkView {
  Ipv4Range own_pods;
  std::optional<Ipv4Address> own_address;
  std::vector<PeerRoute> peers;  // Sorted. No two ranges overlap.
  std::vector<ServiceView> services;
};

struct NetworkObjects {
  const ObjectTable& nodes;
  const ObjectTable& services;
  const ObjectTable& slices;
};

// Whether its pods have a network, which those of a simulated node do not.
bool RunsRealPods(const Object& node);

// Leaves out what cannot be used, so that one bad object does not stop the rest:
//   - endpoints that name a node with no real pods, and those that are not IPv4;
//   - a peer whose range takes in this node's pods, the Services, a node or an older peer's pods.
NetworkView ViewNetwork(const NetworkObjects& objects, absl::string_view node_name,
                        Ipv4Range own_pods);

// Who gets new connections: the ready backends or, with none, those that are terminating.
enum class Reach { kCluster, kThisNode };
std::vector<Ipv4Port> TargetsOf(const ServicePortView& port, Reach reach);

// A Node, a Service or an EndpointSlice, without the large parts that the network does not read.
ObjectPtr TrimForNetwork(ObjectPtr object);

}  // namespace pinnace::kubelet_agent
