#include "services/kubelet-agent/network/network_view.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/client/trimmed_client.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/services.h"
#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace::kubelet_agent {
namespace {

bool IsLabel(absl::string_view text) { return CheckDnsLabel(text).empty(); }

// Whether DNS can hold the name. The api-server is less strict, and lets a label be too long.
bool IsHostName(absl::string_view text) {
  return CheckDnsSubdomain(text).empty() && absl::c_all_of(absl::StrSplit(text, '.'), IsLabel);
}

uint16_t PortOrZero(int number) {
  return number > 0 && number <= UINT16_MAX ? static_cast<uint16_t>(number) : 0;
}

std::optional<Ipv4Address> InternalIpOf(const Object& node) {
  const auto status = Object::Parsed<v1::NodeStatus>(node.status_bytes());
  for (const v1::NodeAddress& address : status.addresses()) {
    if (address.type() != "InternalIP") continue;
    // Nothing validates a node's addresses, and the text is read only up to a NUL.
    const absl::string_view text = address.address();
    if (const auto parsed = Ipv4Address::Parse(text.substr(0, text.find('\0')))) return parsed;
  }
  return std::nullopt;
}

// A node's claim to its pod CIDR. Where two claims overlap, the older node's wins.
struct PodCidrClaim {
  absl::Time node_created;
  PeerRoute route;
};

bool HasPriority(const PodCidrClaim& a, const PodCidrClaim& b) {
  if (a.node_created != b.node_created) return a.node_created < b.node_created;
  return a.route < b.route;
}

bool IsUsable(const v1::ServicePort& port) {
  return PortOrZero(port.port()) != 0 && IsOneOf(port.protocol(), {"TCP", "UDP", "SCTP"}) &&
         (port.name().empty() || IsLabel(port.name()));
}

// Builds one NetworkView.
class NetworkReader {
 public:
  NetworkReader(absl::string_view node_name, Ipv4Range own_pods)
      : node_name_(node_name), real_nodes_{node_name}, view_{.own_pods = own_pods} {}

  NetworkView Read(const NetworkObjects& objects) && {
    ReadNodes(objects.nodes);
    absl::flat_hash_map<ObjectKey, std::vector<const Object*>> slices;
    for (const auto& [key, slice] : objects.slices) {
      if (const auto service = slice->labels().Find(kServiceNameLabel)) {
        slices[ObjectKey{key.ns, std::string(*service)}].push_back(slice.get());
      }
    }
    for (const auto& [key, service] : objects.services) ReadService(*service, slices[key]);
    return std::move(view_);
  }

 private:
  void ReadNodes(const ObjectTable& nodes) {
    std::vector<PodCidrClaim> claims;
    std::vector<Ipv4Range> taken = {view_.own_pods, kServiceRange};
    for (const auto& [key, node] : nodes) {
      if (!RunsRealPods(*node)) continue;
      real_nodes_.insert(node->name());
      const std::optional<Ipv4Address> address = InternalIpOf(*node);
      if (!address) continue;
      taken.push_back({*address});
      if (node->name() == node_name_) {
        view_.own_address = address;
      } else if (const auto pods = Ipv4Range::Parse(PodCidrOf(*node))) {
        claims.push_back({node->created(), PeerRoute{*pods, *address}});
      }
    }
    absl::c_sort(claims, HasPriority);
    for (const PodCidrClaim& claim : claims) {
      const PeerRoute& peer = claim.route;
      const auto overlaps = [&](Ipv4Range range) { return range.Overlaps(peer.pods); };
      if (absl::c_any_of(taken, overlaps)) continue;
      taken.push_back(peer.pods);
      view_.peers.push_back(peer);
    }
    absl::c_sort(view_.peers);
  }

  void ReadService(const Object& object, const std::vector<const Object*>& slices) {
    if (!IsLabel(object.ns()) || !IsLabel(object.name())) return;
    const auto spec = Object::Parsed<v1::ServiceSpec>(object.spec_bytes());
    ServiceView service{.ns = std::string(object.ns()), .name = std::string(object.name())};
    if (IsExternalName(spec)) {
      service.external_name = std::string(absl::StripSuffix(spec.external_name(), "."));
      if (IsHostName(service.external_name)) view_.services.push_back(std::move(service));
      return;
    }
    service.cluster_ip = Ipv4Address::Parse(spec.cluster_ip());
    service.sticky = spec.session_affinity() == "ClientIP";
    service.internal_local = spec.internal_traffic_policy() == "Local";
    service.external_local = spec.external_traffic_policy() == "Local";
    for (const v1::ServicePort& port : spec.ports()) {
      if (!IsUsable(port)) continue;
      service.ports.push_back({.name = port.name(),
                               .protocol = absl::AsciiStrToLower(port.protocol()),
                               .port = PortOrZero(port.port()),
                               .node_port = PortOrZero(port.node_port())});
    }
    for (const Object* slice : slices) ReadSlice(slice->As<v1::EndpointSlice>(), service);
    DropRepeats(service);
    view_.services.push_back(std::move(service));
  }

  void ReadSlice(const v1::EndpointSlice& slice, ServiceView& service) const {
    if (slice.address_type() != "IPv4") return;
    for (const v1::Endpoint& endpoint : slice.endpoints()) {
      std::optional<ServiceBackend> backend = BackendOf(endpoint);
      if (!backend) continue;
      if (!service.cluster_ip && backend->ready) {
        service.members.push_back({backend->hostname, backend->target.address});
      }
      for (const v1::EndpointPort& offered : slice.ports()) {
        const auto port = absl::c_find_if(service.ports, [&](const ServicePortView& service_port) {
          return service_port.name == offered.name() &&
                 absl::EqualsIgnoreCase(service_port.protocol, offered.protocol());
        });
        backend->target.port = PortOrZero(offered.port());
        if (port == service.ports.end() || backend->target.port == 0) continue;
        port->backends.push_back(*backend);
      }
    }
  }

  std::optional<ServiceBackend> BackendOf(const v1::Endpoint& endpoint) const {
    if (endpoint.addresses().empty()) return std::nullopt;
    if (endpoint.has_node_name() && !real_nodes_.contains(endpoint.node_name())) {
      return std::nullopt;
    }
    const std::optional<Ipv4Address> address = Ipv4Address::Parse(endpoint.addresses(0));
    const v1::EndpointConditions& conditions = endpoint.conditions();
    const bool ready = !conditions.has_ready() || conditions.ready();
    const bool serving = !conditions.has_serving() || conditions.serving();
    const bool draining = conditions.terminating() && serving;
    if (!address || (!ready && !draining)) return std::nullopt;
    return ServiceBackend{.target = {*address},
                          .hostname = IsLabel(endpoint.hostname())
                                          ? endpoint.hostname()
                                          : absl::StrReplaceAll(address->ToString(), {{".", "-"}}),
                          .local = endpoint.node_name() == node_name_,
                          .ready = ready};
  }

  // Sorts the members and backends, and drops duplicates: an endpoint is in two slices while it
  // moves between them. Of two backends with the same target, a ready one is kept.
  static void DropRepeats(ServiceView& service) {
    absl::c_sort(service.members);
    auto& members = service.members;
    members.erase(std::unique(members.begin(), members.end()), members.end());
    for (ServicePortView& port : service.ports) {
      auto& backends = port.backends;
      absl::c_stable_sort(backends, [](const ServiceBackend& a, const ServiceBackend& b) {
        if (a.target != b.target) return a.target < b.target;
        return a.ready && !b.ready;
      });
      const auto same = [](const ServiceBackend& a, const ServiceBackend& b) {
        return a.target == b.target;
      };
      backends.erase(std::unique(backends.begin(), backends.end(), same), backends.end());
    }
  }

  absl::string_view node_name_;
  absl::flat_hash_set<absl::string_view> real_nodes_;
  NetworkView view_;
};

}  // namespace

bool RunsRealPods(const Object& node) {
  return !PodCidrOf(node).empty() && KubeletPortOf(node) != 0;
}

NetworkView ViewNetwork(const NetworkObjects& objects, absl::string_view node_name,
                        Ipv4Range own_pods) {
  return NetworkReader(node_name, own_pods).Read(objects);
}

std::vector<Ipv4Port> TargetsOf(const ServicePortView& port, Reach reach) {
  std::vector<Ipv4Port> ready;
  std::vector<Ipv4Port> terminating;
  for (const ServiceBackend& backend : port.backends) {
    if (reach == Reach::kThisNode && !backend.local) continue;
    if (backend.ready) {
      ready.push_back(backend.target);
    } else {
      terminating.push_back(backend.target);
    }
  }
  return ready.empty() ? terminating : ready;
}

ObjectPtr TrimForNetwork(ObjectPtr object) {
  if (&object->kind() == &kinds::kNode) object = WithoutImagesAndNodeInfo(*object);
  return WithoutFields(std::move(object), {v1::ObjectMeta::kManagedFieldsFieldNumber,
                                           v1::ObjectMeta::kAnnotationsFieldNumber});
}

}  // namespace pinnace::kubelet_agent
