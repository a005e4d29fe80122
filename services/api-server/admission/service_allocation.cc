#include "services/api-server/registry/services.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/contracts/service_range.h"
#include "libs/kinds/core/service_spec.h"
#include "libs/object/errors.h"
#include "services/api-server/registry/write_index.h"

namespace pinnace::api_server {
namespace {

// Each step does nothing once there is an error.
class Allocation {
 public:
  explicit Allocation(const WriteContext& context)
      : context_(context), pools_(context.index.allocations) {
    pools_.Apply(context.current, nullptr);  // A Service may ask for what it already holds.
  }

  absl::Status Fill(v1::Service& service, const v1::ServiceSpec& old) {
    v1::ServiceSpec& spec = *service.mutable_spec();
    SettleIpFamilies(spec, old, errors_);
    // Validation refuses a change of address.
    if (errors_.empty() && old.cluster_ip().empty()) FillClusterIp(spec);
    if (errors_.empty() && MayHaveNodePorts(spec)) TakeRequestedNodePorts(spec);
    if (!errors_.empty()) return InvalidError(context_.kind, service.metadata().name(), errors_);
    DrawNodePorts(spec);
    return exhausted_;
  }

 private:
  void FillClusterIp(v1::ServiceSpec& spec) {
    if (IsExternalName(spec) || IsHeadless(spec)) return;
    if (spec.cluster_ip().empty()) {
      spec.set_cluster_ip(ClusterIpOf(Draw(pools_.hosts, kServiceRange.ToString())));
      spec.clear_cluster_ips();
      spec.add_cluster_ips(spec.cluster_ip());
    } else if (const int host = HostNumberOf(spec.cluster_ip()); !pools_.hosts.IsFree(host)) {
      errors_.Invalid(FieldPath("spec.clusterIPs"), spec.cluster_ip(),
                      WhyNotFree(pools_.hosts, host, "IP", kServiceRange.ToString()));
    }
  }

  // Ports of different protocols may share a node port. In a new Service, their numbers must agree.
  void TakeRequestedNodePorts(const v1::ServiceSpec& spec) {
    const FieldPath path("spec.ports");
    absl::flat_hash_map<int, int> port_of;
    for (int i = 0; i < spec.ports_size() && errors_.empty(); ++i) {
      const v1::ServicePort& port = spec.ports(i);
      const auto [first, is_first] = port_of.emplace(port.node_port(), port.port());
      if (!is_first && (context_.current || first->second == port.port())) continue;
      CheckNodePort(port.node_port(), path.Index(i).Child("nodePort"));
      pools_.node_ports.Mark(port.node_port(), true);
    }
    if (!HasHealthCheck(spec)) return;
    CheckNodePort(spec.health_check_node_port(), FieldPath("spec.healthCheckNodePort"));
    pools_.node_ports.Mark(spec.health_check_node_port(), true);
  }

  void CheckNodePort(int number, const FieldPath& path) {
    if (number == 0 || pools_.node_ports.IsFree(number)) return;
    errors_.Invalid(path, number, WhyNotFree(pools_.node_ports, number, "port", kNodePortRange));
  }

  // Ports with the same number, such as 53/TCP and 53/UDP, get the same node port.
  void DrawNodePorts(v1::ServiceSpec& spec) {
    if (HasHealthCheck(spec) && spec.health_check_node_port() == 0) {
      spec.set_health_check_node_port(Draw(pools_.node_ports, kNodePortRange));
    }
    if (!GetsNodePorts(spec)) return;
    absl::flat_hash_map<int, int> by_port;
    for (const v1::ServicePort& port : spec.ports()) {
      if (port.node_port() != 0) by_port.emplace(port.port(), port.node_port());
    }
    for (v1::ServicePort& port : *spec.mutable_ports()) {
      if (port.node_port() != 0 || !exhausted_.ok()) continue;
      int& shared = by_port[port.port()];
      if (shared == 0) shared = Draw(pools_.node_ports, kNodePortRange);
      port.set_node_port(shared);
    }
  }

  int Draw(NumberPool& pool, absl::string_view range) {
    const int number = pool.Draw(context_.random);
    if (number == 0) {
      exhausted_ = absl::InternalError(
          absl::StrCat("the range ", range, " is full: delete a Service that is not needed"));
    }
    return number;
  }

  static std::string WhyNotFree(const NumberPool& pool, int number, absl::string_view what,
                                absl::string_view range) {
    return absl::StrCat("provided ", what, " is ",
                        pool.Contains(number) ? "already allocated" : "not in the valid range",
                        "; choose a free one in ", range, ", or leave it out to be given one");
  }

  const WriteContext& context_;
  ServiceAllocations pools_;
  FieldErrors errors_;
  absl::Status exhausted_;
};

class ServiceAdmission final : public KindPolicy {
  absl::Status AdmitCreate(const WriteContext& context, Message& object) const override {
    return Allocation(context).Fill(static_cast<v1::Service&>(object), v1::ServiceSpec());
  }

  absl::Status AdmitUpdate(const WriteContext& context, Message& object,
                           const Message& old) const override {
    auto& service = static_cast<v1::Service&>(object);
    const v1::ServiceSpec& before = static_cast<const v1::Service&>(old).spec();
    KeepAllocatedValues(*service.mutable_spec(), before);
    return Allocation(context).Fill(service, before);
  }
};

}  // namespace

const KindPolicy& ServicePolicy() {
  static const ServiceAdmission kPolicy;
  return kPolicy;
}

}  // namespace pinnace::api_server
