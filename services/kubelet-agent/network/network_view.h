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
  std::string hostname;  // The backend's DNS label under a headless Service.
  bool local = false;    // Whether the backend is on this node.
  bool ready = false;    // If false, the backend is terminating and still serves.
};

struct ServicePortView {
  std::string name;      // May be empty.
  std::string protocol;  // "tcp", "udp" or "sctp".
  uint16_t port = 0;
  uint16_t node_port = 0;                // 0 for none.
  std::vector<ServiceBackend> backends;  // Sorted by target, with no target twice.
};

struct NamedAddress {
  std::string hostname;
  Ipv4Address address;

  friend auto operator<=>(const NamedAddress&, const NamedAddress&) = default;
};

struct ServiceView {
  std::string ns;
  std::string name;
  std::optional<Ipv4Address> cluster_ip;  // Absent for a headless or ExternalName Service.
  std::string external_name;              // Without a final dot.
  bool sticky = false;                    // Whether sessionAffinity is ClientIP.
  bool internal_local = false;            // Whether internalTrafficPolicy is Local.
  bool external_local = false;            // Whether externalTrafficPolicy is Local.
  std::vector<ServicePortView> ports;
  std::vector<NamedAddress> members;  // The ready endpoints of a headless Service, sorted.
};

struct NetworkView {
  Ipv4Range own_pods;
  std::optional<Ipv4Address> own_address;  // The node's InternalIP.
  std::vector<PeerRoute> peers;            // Sorted. No two ranges overlap.
  std::vector<ServiceView> services;
};

struct NetworkObjects {
  const ObjectTable& nodes;
  const ObjectTable& services;
  const ObjectTable& slices;
};

// Whether the node's pods have a network, which those of a simulated node do not.
bool RunsRealPods(const Object& node);

// Returns the view from the named node. It leaves out what cannot be used, so that one bad object
// does not keep the others from working:
//   - endpoints that name a node with no real pods, and those that are not IPv4;
//   - a peer whose range overlaps this node's pods, the Services, a node or an older peer's pods.
NetworkView ViewNetwork(const NetworkObjects& objects, absl::string_view node_name,
                        Ipv4Range own_pods);

// Which of a Service's backends may be used, under its traffic policy.
enum class Reach { kCluster, kThisNode };

// Returns where new connections go: to the ready backends or, with none, to the terminating ones.
std::vector<Ipv4Port> TargetsOf(const ServicePortView& port, Reach reach);

// Returns a Node, a Service or an EndpointSlice without the large parts that are not read here.
ObjectPtr TrimForNetwork(ObjectPtr object);

}  // namespace pinnace::kubelet_agent
