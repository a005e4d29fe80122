#include <memory>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/contracts/service_range.h"
#include "libs/kinds/core/service_addresses.h"
#include "libs/object/errors.h"
#include "pinnace/v1/service.pb.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

std::string WhyNotFree(const NumberPool& pool, int number, absl::string_view what,
                       absl::string_view range) {
  return absl::StrCat("provided ", what, " is ",
                      pool.Contains(number) ? "already allocated" : "not in the valid range",
                      "; choose a free one in ", range, ", or leave it out to be given one");
}

// Allocates for one write, from its own copy of the pools. The index marks the values as taken only
// when the Service is staged.
class ServiceAllocator {
 public:
  ServiceAllocator(const WriteRequest& request, const ServicePools& pools)
      : request_(request), pools_(pools) {
    pools_.Apply(request.current, nullptr);  // A Service may ask for what it already holds.
  }

  // `old` is the spec that the write replaces, or an empty one for a new Service.
  absl::Status Allocate(v1::Service& service, const v1::ServiceSpec& old) {
    v1::ServiceSpec& spec = *service.mutable_spec();
    InitIpFamilies(spec, old, errors_);
    // A Service that has an address keeps it, as validation refuses a change.
    if (errors_.empty() && old.cluster_ip().empty()) AllocateClusterIp(spec);
    if (errors_.empty() && MayHaveNodePorts(spec)) TakeRequestedNodePorts(spec);
    if (!errors_.empty()) return InvalidError(request_.kind, service.metadata().name(), errors_);
    DrawMissingNodePorts(spec);
    return exhaustion_;
  }

 private:
  void AllocateClusterIp(v1::ServiceSpec& spec) {
    if (IsExternalName(spec) || IsHeadless(spec)) return;
    if (spec.cluster_ip().empty()) {
      const int drawn_host = Draw(pools_.cluster_ips, kServiceRange.ToString());
      spec.set_cluster_ip(ClusterIpOf(drawn_host));
      spec.clear_cluster_ips();
      spec.add_cluster_ips(spec.cluster_ip());
      return;
    }
    const int requested_host = HostNumberOf(spec.cluster_ip());
    if (pools_.cluster_ips.IsFree(requested_host)) return;
    errors_.Invalid(FieldPath("spec.clusterIPs"), spec.cluster_ip(),
                    WhyNotFree(pools_.cluster_ips, requested_host, "IP", kServiceRange.ToString()));
  }

  // Ports of different protocols may share a node port. In a new Service, ports that share one must
  // have the same `port`.
  void TakeRequestedNodePorts(const v1::ServiceSpec& spec) {
    const FieldPath path("spec.ports");
    absl::flat_hash_map<int, int> port_by_node_port;
    for (int i = 0; i < spec.ports_size() && errors_.empty(); ++i) {
      const v1::ServicePort& port = spec.ports(i);
      const auto [first_user, is_first] = port_by_node_port.emplace(port.node_port(), port.port());
      const bool may_share = request_.current != nullptr || first_user->second == port.port();
      if (!is_first && may_share) continue;
      TakeNodePort(port.node_port(), path.Index(i).Child("nodePort"));
    }
    if (HasHealthCheck(spec)) {
      TakeNodePort(spec.health_check_node_port(), FieldPath("spec.healthCheckNodePort"));
    }
  }

  // Takes the node port that the field at `path` asks for. 0 asks for none.
  void TakeNodePort(int number, const FieldPath& path) {
    if (number == 0) return;
    if (!pools_.node_ports.IsFree(number)) {
      errors_.Invalid(path, number, WhyNotFree(pools_.node_ports, number, "port", kNodePortRange));
    }
    pools_.node_ports.Mark(number, /*taken=*/true);
  }

  // Ports with the same number, such as 53/TCP and 53/UDP, get the same node port.
  void DrawMissingNodePorts(v1::ServiceSpec& spec) {
    if (HasHealthCheck(spec) && spec.health_check_node_port() == 0) {
      spec.set_health_check_node_port(Draw(pools_.node_ports, kNodePortRange));
    }
    if (!GetsNodePorts(spec)) return;
    absl::flat_hash_map<int, int> node_port_by_port;
    for (const v1::ServicePort& port : spec.ports()) {
      if (port.node_port() != 0) node_port_by_port.emplace(port.port(), port.node_port());
    }
    for (v1::ServicePort& port : *spec.mutable_ports()) {
      if (port.node_port() != 0 || !exhaustion_.ok()) continue;
      int& node_port = node_port_by_port[port.port()];
      if (node_port == 0) node_port = Draw(pools_.node_ports, kNodePortRange);
      port.set_node_port(node_port);
    }
  }

  // Returns a number from `pool`. If the pool is full, sets `exhaustion_` and returns 0.
  int Draw(NumberPool& pool, absl::string_view range) {
    const int number = pool.Draw(request_.random);
    if (number == 0) {
      exhaustion_ = absl::InternalError(
          absl::StrCat("the range ", range, " is full: delete a Service that is not needed"));
    }
    return number;
  }

  const WriteRequest& request_;
  ServicePools pools_;
  FieldErrors errors_;       // What is wrong with the values that the Service asks for.
  absl::Status exhaustion_;  // An error once a pool has turned out to be full.
};

class ServiceAllocation final : public AdmissionPlugin {
 public:
  explicit ServiceAllocation(const WriteIndex& index) : index_(index) {}

  bool Handles(const Kind& kind, Operation operation) const override {
    return &kind == &kinds::kService &&
           (operation == Operation::kCreate || operation == Operation::kUpdate);
  }

  absl::Status Mutate(const WriteRequest& request, Draft& draft) const override {
    auto& service = draft.ObjectAs<v1::Service>();
    ServiceAllocator allocator(request, index_.service_pools);
    if (draft.operation == Operation::kCreate) {
      return allocator.Allocate(service, v1::ServiceSpec());
    }
    const v1::ServiceSpec& old = draft.OldAs<v1::Service>().spec();
    KeepAllocatedValues(*service.mutable_spec(), old);
    return allocator.Allocate(service, old);
  }

 private:
  const WriteIndex& index_;
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewServiceAllocation(const WriteIndex& index) {
  return std::make_unique<ServiceAllocation>(index);
}

}  // namespace pinnace::api_server
