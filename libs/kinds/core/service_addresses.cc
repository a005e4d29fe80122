// A Service's cluster IPs and their families.

#include "libs/kinds/core/service_addresses.h"

#include <string>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/checks/checks.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

constexpr char kIpv4Family[] = "IPv4";
constexpr char kIpv6Family[] = "IPv6";
constexpr char kSingleStack[] = "SingleStack";
constexpr char kRequireDualStack[] = "RequireDualStack";
constexpr char kOnlyIpv4[] = "this cluster gives Services only IPv4 addresses";

const char* FamilyOf(absl::string_view ip) { return IsIpv6(ip) ? kIpv6Family : kIpv4Family; }

// Whether a Service is headless and has no selector. Such a Service has no address and no pods, so
// it may be of any IP family.
bool IsHeadlessWithoutSelector(const v1::ServiceSpec& spec) {
  return spec.cluster_ip() == kNoClusterIp && spec.selector().empty();
}

// For each port that has no node port, copies the node port of the old port with the same name,
// unless the update has given that number to another port.
void KeepNodePorts(v1::ServiceSpec& spec, const v1::ServiceSpec& old) {
  absl::flat_hash_set<int> requested;
  for (const v1::ServicePort& port : spec.ports()) requested.insert(port.node_port());
  absl::flat_hash_map<absl::string_view, int> kept;
  for (const v1::ServicePort& port : old.ports()) {
    if (!requested.contains(port.node_port())) kept[port.name()] = port.node_port();
  }
  for (v1::ServicePort& port : *spec.mutable_ports()) {
    if (port.node_port() == 0) port.set_node_port(kept[port.name()]);
  }
}

// Makes clusterIPs follow clusterIP, for clients that know only that older field.
void SyncClusterIps(v1::ServiceSpec& spec, const v1::ServiceSpec& old) {
  if (spec.cluster_ip() != old.cluster_ip() &&
      absl::c_equal(spec.cluster_ips(), old.cluster_ips())) {
    spec.clear_cluster_ips();
  }
  if (spec.cluster_ips().empty() && !spec.cluster_ip().empty()) {
    spec.add_cluster_ips(spec.cluster_ip());
  }
}

void ApplyFamilyPolicy(v1::ServiceSpec& spec, const v1::ServiceSpec& old, FieldErrors& errors) {
  const FieldPath path("spec.ipFamilyPolicy");
  if (spec.ip_family_policy() != kSingleStack) {
    if (spec.ip_families_size() == 1 && old.ip_families_size() == 2) {
      errors.Invalid(path, spec.ip_family_policy(), "must be SingleStack to give up a family");
    }
    return;
  }
  if (spec.ip_families_size() == 2 && absl::c_equal(spec.ip_families(), old.ip_families())) {
    spec.mutable_ip_families()->RemoveLast();
  }
  if (spec.cluster_ips_size() == 2 || spec.ip_families_size() == 2) {
    errors.Invalid(path, kSingleStack,
                   "must be PreferDualStack or RequireDualStack for two families");
  }
}

// Adds to ipFamilies the family of each cluster IP that has none yet.
void InferFamilies(v1::ServiceSpec& spec, FieldErrors& errors) {
  if (IsHeadless(spec)) return;
  for (int i = spec.ip_families_size(); i < spec.cluster_ips_size(); ++i) {
    const std::string& ip = spec.cluster_ips(i);
    if (IsIpv6(ip)) errors.Invalid(FieldPath("spec.clusterIPs").Index(i), ip, kOnlyIpv4);
    spec.add_ip_families(FamilyOf(ip));
  }
}

void RefuseIpv6(const v1::ServiceSpec& spec, FieldErrors& errors) {
  if (spec.ip_family_policy() == kRequireDualStack) {
    errors.Invalid(FieldPath("spec.ipFamilyPolicy"), kRequireDualStack, kOnlyIpv4);
  }
  for (int i = 0; i < spec.ip_families_size(); ++i) {
    if (spec.ip_families(i) != kIpv6Family) continue;
    errors.Invalid(FieldPath("spec.ipFamilies").Index(i), kIpv6Family, kOnlyIpv4);
  }
}

void ValidateFamilies(const v1::ServiceSpec& spec, FieldErrors& errors) {
  const FieldPath path("spec.ipFamilies");
  NameSet seen;
  for (int i = 0; i < spec.ip_families_size(); ++i) {
    ValidateChoice(spec.ip_families(i), {kIpv4Family, kIpv6Family}, path.Index(i), errors);
    ValidateUnique(spec.ip_families(i), seen, path.Index(i), errors);
  }
  if (spec.has_ip_family_policy()) {
    ValidateChoice(spec.ip_family_policy(), {"PreferDualStack", kRequireDualStack, kSingleStack},
                   FieldPath("spec.ipFamilyPolicy"), errors);
  }
}

}  // namespace

void KeepAllocatedValues(v1::ServiceSpec& spec, const v1::ServiceSpec& old) {
  if (!IsExternalName(spec) && !IsExternalName(old)) {
    if (spec.cluster_ip().empty()) spec.set_cluster_ip(old.cluster_ip());
    if (spec.cluster_ips().empty()) *spec.mutable_cluster_ips() = old.cluster_ips();
  }
  if (GetsNodePorts(spec) && GetsNodePorts(old)) KeepNodePorts(spec, old);
  if (HasHealthCheck(spec) && HasHealthCheck(old) && spec.health_check_node_port() == 0) {
    spec.set_health_check_node_port(old.health_check_node_port());
  }
}

void InitIpFamilies(v1::ServiceSpec& spec, const v1::ServiceSpec& old, FieldErrors& errors) {
  SyncClusterIps(spec, old);
  if (IsExternalName(spec)) return;
  if (!spec.has_ip_family_policy()) {
    const char* default_policy = IsHeadlessWithoutSelector(spec) ? kRequireDualStack : kSingleStack;
    spec.set_ip_family_policy(old.has_ip_family_policy() ? old.ip_family_policy() : default_policy);
  }
  ValidateClusterIps(spec, errors);
  if (!errors.empty()) return;
  ApplyFamilyPolicy(spec, old, errors);
  InferFamilies(spec, errors);
  if (!errors.empty()) return;

  if (spec.ip_families().empty()) spec.add_ip_families(kIpv4Family);
  if (!IsHeadlessWithoutSelector(spec)) {
    RefuseIpv6(spec, errors);
  } else if (spec.ip_families_size() == 1 && spec.ip_family_policy() != kSingleStack) {
    spec.add_ip_families(spec.ip_families(0) == kIpv4Family ? kIpv6Family : kIpv4Family);
  }
}

void ValidateClusterIps(const v1::ServiceSpec& spec, FieldErrors& errors) {
  ValidateFamilies(spec, errors);
  const FieldPath path("spec.clusterIPs");
  const auto& ips = spec.cluster_ips();
  if (ips.empty()) return;
  if (ips[0] != spec.cluster_ip()) errors.Invalid(path, ips[0], "must begin with spec.clusterIP");

  const bool headless = ips[0] == kNoClusterIp;
  if (headless && ips.size() > 1) errors.Invalid(path, "nothing may follow None");
  bool all_valid = !headless;
  for (int i = headless ? 1 : 0; i < ips.size(); ++i) {
    if (!ValidateText(ips[i], CheckIp, path.Index(i), errors)) all_valid = false;
  }
  const bool two_of_one_family = all_valid && ips.size() == 2 && IsIpv6(ips[0]) == IsIpv6(ips[1]);
  if (ips.size() > 2 || two_of_one_family) {
    errors.Invalid(path, "may hold at most one address of each family");
  }
  if (!all_valid) return;
  for (int i = 0; i < ips.size() && i < spec.ip_families_size(); ++i) {
    const std::string& family = spec.ip_families(i);
    // A family other than IPv4 or IPv6 has been refused already.
    const char* wrong_family = IsIpv6(ips[i]) ? kIpv4Family : kIpv6Family;
    if (family != wrong_family) continue;
    errors.Invalid(path.Index(i), ips[i], absl::StrCat("must be ", family, ", as ipFamilies says"));
  }
}

}  // namespace pinnace
