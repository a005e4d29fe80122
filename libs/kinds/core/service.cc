#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/service_validation.h"
#include "libs/object/selector.h"
#include "libs/views/services.h"

namespace pinnace {
namespace {

constexpr int kDefaultAffinitySeconds = 10800;

void DefaultSessionAffinity(v1::ServiceSpec& spec) {
  if (spec.session_affinity().empty()) spec.set_session_affinity("None");
  if (spec.session_affinity() == "None") spec.clear_session_affinity_config();
  if (spec.session_affinity() != "ClientIP") return;
  v1::ClientIPConfig& config = *spec.mutable_session_affinity_config()->mutable_client_ip();
  if (!config.has_timeout_seconds()) config.set_timeout_seconds(kDefaultAffinitySeconds);
}

void DefaultServicePort(v1::ServicePort& port) {
  if (port.protocol().empty()) port.set_protocol("TCP");
  if (port.target_port().int_val() != 0 || !port.target_port().str_val().empty()) return;
  port.clear_target_port();
  port.mutable_target_port()->set_int_val(port.port());
}

// Clears the node ports of `spec`, unless the update asks for one that `old` did not have.
void DropOldNodePorts(v1::ServiceSpec& spec, const v1::ServiceSpec& old) {
  absl::flat_hash_set<int> old_node_ports = {0};  // 0 stands for a port with no node port.
  for (const v1::ServicePort& port : old.ports()) old_node_ports.insert(port.node_port());
  const auto is_old = [&old_node_ports](const v1::ServicePort& port) {
    return old_node_ports.contains(port.node_port());
  };
  if (!absl::c_all_of(spec.ports(), is_old)) return;
  for (v1::ServicePort& port : *spec.mutable_ports()) port.clear_node_port();
}

// When a Service changes its type, drops the fields that only the old type may have. A field that
// the update also changes is kept, for validation to refuse.
void DropFieldsOfOldType(v1::ServiceSpec& spec, const v1::ServiceSpec& old) {
  if (IsExternalName(spec) && !IsExternalName(old)) {
    if (absl::c_equal(spec.cluster_ips(), old.cluster_ips())) {
      spec.clear_cluster_ip();
      spec.clear_cluster_ips();
    }
    if (absl::c_equal(spec.ip_families(), old.ip_families())) spec.clear_ip_families();
    if (spec.ip_family_policy() == old.ip_family_policy()) spec.clear_ip_family_policy();
  }
  if (MayHaveNodePorts(old) && !MayHaveNodePorts(spec)) DropOldNodePorts(spec, old);
  if (!HasHealthCheck(spec) && spec.health_check_node_port() == old.health_check_node_port()) {
    spec.clear_health_check_node_port();
  }
  if (IsLoadBalancer(old) && !IsLoadBalancer(spec)) {
    if (spec.allocate_load_balancer_node_ports() == old.allocate_load_balancer_node_ports()) {
      spec.clear_allocate_load_balancer_node_ports();
    }
    if (spec.load_balancer_class() == old.load_balancer_class()) spec.clear_load_balancer_class();
  }
  if (!IsReachedFromOutside(spec) &&
      spec.external_traffic_policy() == old.external_traffic_policy()) {
    spec.clear_external_traffic_policy();
  }
}

std::string ExternalIpCell(const v1::Service& service) {
  const v1::ServiceSpec& spec = service.spec();
  if (IsExternalName(spec)) return spec.external_name();
  absl::btree_set<absl::string_view> balancers;
  for (const v1::LoadBalancerIngress& ingress : service.status().load_balancer().ingress()) {
    balancers.insert(ingress.ip().empty() ? ingress.hostname() : ingress.ip());
  }
  std::vector<absl::string_view> addresses(balancers.begin(), balancers.end());
  addresses.insert(addresses.end(), spec.external_ips().begin(), spec.external_ips().end());
  return CellOr(absl::StrJoin(addresses, ","), IsLoadBalancer(spec) ? "<pending>" : kNoneCell);
}

std::string ServicePortsCell(const v1::ServiceSpec& spec) {
  const auto format_port = [](std::string* out, const v1::ServicePort& port) {
    absl::StrAppend(out, port.port());
    if (port.node_port() != 0) absl::StrAppend(out, ":", port.node_port());
    absl::StrAppend(out, "/", port.protocol());
  };
  return CellOr(absl::StrJoin(spec.ports(), ",", format_port), kNoneCell);
}

class ServiceRules final : public TypedRules<v1::Service> {
  bool CreatesOnUpdate() const override { return true; }

  void SetDefaults(v1::Service& service) const override {
    v1::ServiceSpec& spec = *service.mutable_spec();
    if (spec.type().empty()) spec.set_type(kClusterIpService);
    DefaultSessionAffinity(spec);
    for (v1::ServicePort& port : *spec.mutable_ports()) DefaultServicePort(port);
    if (IsReachedFromOutside(spec) && spec.external_traffic_policy().empty()) {
      spec.set_external_traffic_policy("Cluster");
    }
    if (IsExternalName(spec)) {
      spec.clear_internal_traffic_policy();
    } else if (!spec.has_internal_traffic_policy()) {
      spec.set_internal_traffic_policy("Cluster");
    }
    if (!IsLoadBalancer(spec)) return;
    if (!spec.has_allocate_load_balancer_node_ports()) {
      spec.set_allocate_load_balancer_node_ports(true);
    }
    if (!service.status().has_load_balancer()) return;
    for (auto& ingress : *service.mutable_status()->mutable_load_balancer()->mutable_ingress()) {
      if (!ingress.ip().empty() && !ingress.has_ip_mode()) ingress.set_ip_mode("VIP");
    }
  }

  void PrepareForCreate(v1::Service& service) const override { service.clear_status(); }

  void PrepareForUpdate(v1::Service& service, const v1::Service& old) const override {
    DropFieldsOfOldType(*service.mutable_spec(), old.spec());
    if (IsLoadBalancer(service.spec()) || !service.status().has_load_balancer()) return;
    service.mutable_status()->clear_load_balancer();
    if (service.status().conditions().empty()) service.clear_status();
  }

  void Validate(const v1::Service& service, FieldErrors& errors) const override {
    ValidateService(service, errors);
  }

  void ValidateUpdate(const v1::Service& service, const v1::Service& old,
                      FieldErrors& errors) const override {
    ValidateServiceUpdate(service.spec(), old.spec(), errors);
  }

  void ValidateStatus(const v1::Service& service, const v1::Service& /*old*/,
                      FieldErrors& errors) const override {
    ValidateServiceStatus(service, errors);
  }

  void Warn(const v1::Service& service, std::vector<std::string>& warnings) const override {
    WarnOfService(service, warnings);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {"Type", "How the Service is exposed."},
            {"Cluster-IP", "Its address inside the cluster."},
            {"External-IP", "Its addresses outside the cluster."},
            {"Port(s)", "Its ports, each with any node port."},
            kAgeColumn,
            {"Selector", "The labels of its pods.", /*wide=*/true}};
  }

  std::vector<std::string> Cells(const v1::Service& service, absl::Time now) const override {
    const v1::ServiceSpec& spec = service.spec();
    return {service.metadata().name(),
            spec.type(),
            CellOr(spec.cluster_ip(), kNoneCell),
            ExternalIpCell(service),
            ServicePortsCell(spec),
            AgeCell(service.metadata().creation_timestamp(), now),
            CellOr(Selector::FromEqualities(spec.selector()).ToString(), kNoneCell)};
  }
};

}  // namespace

KindVersion ServeService() {
  static const ServiceRules rules;
  return {
      .kind = kinds::kService,
      .rules = rules,
      .short_names = {"svc"},
      .categories = {"all"},
      .selectable_fields =
          {
              {"spec.clusterIP", {kSpecField, v1::ServiceSpec::kClusterIpFieldNumber}},
              {"spec.type", {kSpecField, v1::ServiceSpec::kTypeFieldNumber}},
          },
      .subresources = {StatusSubresource()},
  };
}

}  // namespace pinnace
