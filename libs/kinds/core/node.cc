#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/container/btree_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/conditions.h"
#include "libs/object/names.h"
#include "libs/views/taints.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace {
namespace {

using PairSet = absl::flat_hash_set<std::pair<absl::string_view, absl::string_view>>;

// Makes podCIDR and the first of podCIDRs agree. When they differ, podCIDR wins.
void ReconcileCidrs(v1::NodeSpec& spec) {
  if (spec.pod_cidr().empty()) {
    if (!spec.pod_cidrs().empty()) spec.set_pod_cidr(spec.pod_cidrs(0));
  } else if (spec.pod_cidrs().empty() || spec.pod_cidrs(0) != spec.pod_cidr()) {
    spec.clear_pod_cidrs();
    spec.add_pod_cidrs(spec.pod_cidr());
  }
}

void ValidateTaints(const Repeated<v1::Taint>& taints, FieldErrors& errors) {
  const FieldPath list_path("metadata.taints");  // Kubernetes reports taints at this path.
  PairSet seen;
  for (int i = 0; i < taints.size(); ++i) {
    const v1::Taint& taint = taints[i];
    const FieldPath path = list_path.Index(i);
    ValidateText(taint.key(), CheckLabelKey, path.Child("key"), errors);
    ValidateText(taint.value(), CheckLabelValue, path.Child("value"), errors);
    ValidateRequiredChoice(taint.effect(), {kNoSchedule, kPreferNoSchedule, kNoExecute},
                           path.Child("effect"), errors);
    ValidateTime(taint.time_added(), path.Child("timeAdded"), errors);
    if (!seen.emplace(taint.key(), taint.effect()).second) {
      errors.Duplicate(path, absl::StrCat(taint.key(), ":", taint.effect()));
    }
  }
}

void ValidateCidrs(const Repeated<std::string>& cidrs, FieldErrors& errors) {
  const FieldPath path("spec.podCIDRs");
  bool all_valid = true;
  for (int i = 0; i < cidrs.size(); ++i) {
    all_valid &= ValidateText(cidrs[i], CheckCidr, path.Index(i), errors);
  }
  const bool is_dual_stack = cidrs.size() == 2 && all_valid && IsIpv6(cidrs[0]) != IsIpv6(cidrs[1]);
  if (cidrs.size() > 1 && !is_dual_stack) {
    errors.Invalid(path, "there may be one IPv4 and one IPv6 range");
  }
}

void ValidateNodeStatus(const v1::NodeStatus& status, FieldErrors& errors) {
  const FieldPath path("status");
  for (const auto* entry : SortedEntries(status.capacity())) {
    ValidateAmount(entry->first, entry->second, path.Child("capacity").Child(entry->first), errors);
  }
  for (const auto* entry : SortedEntries(status.allocatable())) {
    ValidateAmount(entry->first, entry->second, path.Child("allocatable").Child(entry->first),
                   errors);
  }
  const FieldPath conditions = path.Child("conditions");
  ValidateTransitionTimes(status.conditions(), conditions, errors);
  for (int i = 0; i < status.conditions_size(); ++i) {
    ValidateTime(status.conditions(i).last_heartbeat_time(),
                 conditions.Index(i).Child("lastHeartbeatTime"), errors);
  }
  const v1::NodeSwapStatus& swap = status.node_info().swap();
  if (swap.has_capacity() && swap.capacity() <= 0) {
    errors.Invalid(path.Child("nodeInfo.swap.capacity"), swap.capacity(), "must be more than zero");
  }
}

std::string NodeStatusCell(const v1::Node& node) {
  const v1::NodeCondition* ready = FindCondition(node.status().conditions(), kReadyCondition);
  std::string cell = "Unknown";
  if (ready != nullptr) cell = ready->status() == kTrue ? "Ready" : "NotReady";
  if (node.spec().unschedulable()) cell += ",SchedulingDisabled";
  return cell;
}

std::string RolesCell(const StringMap& labels) {
  absl::btree_set<absl::string_view> roles;
  for (const auto& [key, value] : labels) {
    absl::string_view role = key;
    if (absl::ConsumePrefix(&role, "node-role.kubernetes.io/")) roles.insert(role);
    if (key == "kubernetes.io/role") roles.insert(value);
  }
  roles.erase("");
  return CellOr(absl::StrJoin(roles, ","), kNoneCell);
}

std::string AddressCell(const v1::NodeStatus& status, absl::string_view type) {
  for (const v1::NodeAddress& address : status.addresses()) {
    if (address.type() == type) return address.address();
  }
  return kNoneCell;
}

// Unlike most kinds, a new Node keeps the status that it was given, because that is how its agent
// registers it.
class NodeRules final : public TypedRules<v1::Node> {
  void SetDefaults(v1::Node& node) const override {
    if (node.has_spec()) ReconcileCidrs(*node.mutable_spec());
    if (!node.has_status()) return;
    v1::NodeStatus& status = *node.mutable_status();
    RoundResources(*status.mutable_capacity());
    RoundResources(*status.mutable_allocatable());
    if (status.allocatable().empty()) *status.mutable_allocatable() = status.capacity();
  }

  void PrepareForCreate(v1::Node& node) const override {
    if (node.spec().has_config_source()) node.mutable_spec()->clear_config_source();
    if (node.status().has_config()) node.mutable_status()->clear_config();
  }

  void PrepareForUpdate(v1::Node& node, const v1::Node& /*old*/) const override {
    if (node.spec().has_config_source()) node.mutable_spec()->clear_config_source();
  }

  void Validate(const v1::Node& node, FieldErrors& errors) const override {
    ValidateMetadata(node.metadata(), Scope::kCluster, CheckDnsSubdomain, errors);
    ValidateTaints(node.spec().taints(), errors);
    ValidateCidrs(node.spec().pod_cidrs(), errors);
    ValidateNodeStatus(node.status(), errors);
  }

  void ValidateUpdate(const v1::Node& node, const v1::Node& old,
                      FieldErrors& errors) const override {
    const FieldPath path("spec");
    const v1::NodeSpec& spec = node.spec();
    const v1::NodeSpec& old_spec = old.spec();
    if (!old_spec.pod_cidrs().empty() && !absl::c_equal(spec.pod_cidrs(), old_spec.pod_cidrs())) {
      errors.Forbidden(path.Child("podCIDRs"), "once set, they cannot change");
    }
    if (!old_spec.provider_id().empty() && spec.provider_id() != old_spec.provider_id()) {
      errors.Forbidden(path.Child("providerID"), "once set, it cannot change");
    }
    if (spec.external_id() != old_spec.external_id()) {
      errors.Forbidden(path.Child("externalID"), "it cannot change");
    }
  }

  void ValidateStatus(const v1::Node& node, const v1::Node& /*old*/,
                      FieldErrors& errors) const override {
    ValidateNodeStatus(node.status(), errors);
    PairSet seen;
    for (int i = 0; i < node.status().addresses_size(); ++i) {
      const v1::NodeAddress& address = node.status().addresses(i);
      if (seen.emplace(address.type(), address.address()).second) continue;
      errors.Duplicate(FieldPath("status.addresses").Index(i), address.address());
    }
  }

  void Warn(const v1::Node& node, std::vector<std::string>& warnings) const override {
    if (!node.spec().external_id().empty()) {
      warnings.emplace_back("spec.externalID: it is deprecated, and has no effect");
    }
    for (int i = 0; i < node.spec().pod_cidrs_size(); ++i) {
      if (!IsAmbiguousIp(node.spec().pod_cidrs(i))) continue;
      warnings.push_back(
          absl::StrCat("spec.podCIDRs[", i, "]: write it as plain IPv4, with no leading zeros"));
    }
  }

  std::vector<Column> Columns() const override {
    return {
        kNameColumn,
        {"Status", "Whether it is ready, and whether it takes new pods."},
        {"Roles", "The roles that its labels give it."},
        kAgeColumn,
        {"Version", "The version of its agent."},
        {.name = "Internal-IP", .description = "Its address in the cluster.", .wide = true},
        {.name = "External-IP", .description = "Its address outside the cluster.", .wide = true},
        {.name = "OS-Image", .description = "Its operating system.", .wide = true},
        {.name = "Kernel-Version", .description = "The version of its kernel.", .wide = true},
        {.name = "Container-Runtime", .description = "What runs its containers.", .wide = true},
    };
  }

  std::vector<std::string> Cells(const v1::Node& node, absl::Time now) const override {
    const v1::NodeSystemInfo& info = node.status().node_info();
    return {
        node.metadata().name(),
        NodeStatusCell(node),
        RolesCell(node.metadata().labels()),
        AgeCell(node.metadata().creation_timestamp(), now),
        info.kubelet_version(),
        AddressCell(node.status(), "InternalIP"),
        AddressCell(node.status(), "ExternalIP"),
        CellOr(info.os_image(), kUnknownCell),
        CellOr(info.kernel_version(), kUnknownCell),
        CellOr(info.container_runtime_version(), kUnknownCell),
    };
  }
};

}  // namespace

KindVersion ServeNode() {
  static const NodeRules rules;
  return {
      .kind = kinds::kNode,
      .rules = rules,
      .short_names = {"no"},
      .selectable_fields = {{"spec.unschedulable",
                             {kSpecField, v1::NodeSpec::kUnschedulableFieldNumber},
                             SelectableField::Type::kBool}},
      .subresources = {StatusSubresource()},
  };
}

}  // namespace pinnace
