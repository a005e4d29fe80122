#include "libs/kinds/core/service_validation.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/ip_address.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/core/service_addresses.h"
#include "libs/object/int_or_percent.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

constexpr char kTopologyModeAnnotation[] = "service.kubernetes.io/topology-mode";
constexpr char kTopologyHintsAnnotation[] = "service.kubernetes.io/topology-aware-hints";
constexpr char kSourceRangesAnnotation[] = "service.beta.kubernetes.io/load-balancer-source-ranges";
constexpr char kOnlyForLoadBalancers[] = "is only for a Service of type LoadBalancer";
constexpr int kMaxAffinitySeconds = 86400;

// Whether the address is 0.0.0.0, :: or ::1, however the IPv6 ones are spelled.
bool IsUnspecifiedOrIpv6Loopback(absl::string_view ip) {
  if (const std::optional<Ipv6Address> address = Ipv6Address::Parse(ip)) {
    return address->IsUnspecified() || address->IsLoopback();
  }
  return ip == "0.0.0.0";
}

// Whether any bit of the address is set, beyond the first `prefix_length`.
bool SetsBitsAfterPrefix(absl::string_view ip, size_t prefix_length) {
  if (const std::optional<Ipv4Address> address = Ipv4Address::Parse(ip)) {
    return prefix_length < 32 && (address->bits << prefix_length) != 0;
  }
  const Ipv6Address address = Ipv6Address::Parse(ip).value_or(Ipv6Address());
  for (size_t bit = prefix_length; bit < 128; ++bit) {
    if ((address.bytes[bit / 8] & (0x80 >> (bit % 8))) != 0) return true;
  }
  return false;
}

absl::string_view CheckExternalIp(absl::string_view ip) {
  if (const absl::string_view problem = CheckIp(ip); !problem.empty()) return problem;
  for (const char* start : {"127.", "169.254.", "224.0.0.", "fe80:", "ff02:"}) {
    if (absl::StartsWithIgnoreCase(ip, start)) return "may not be a loopback or link-local address";
  }
  if (IsUnspecifiedOrIpv6Loopback(ip)) return "may not be a loopback or unspecified address";
  return {};
}

void ValidateServiceType(const v1::ServiceSpec& spec, const FieldPath& path, FieldErrors& errors) {
  ValidateChoice(spec.type(),
                 {kClusterIpService, kExternalNameService, kLoadBalancerService, kNodePortService},
                 path.Child("type"), errors);
  if (MayHaveNodePorts(spec) && IsHeadless(spec)) {
    errors.Invalid(path.Child("clusterIPs").Index(0), kNoClusterIp,
                   "only a Service of type ClusterIP may be headless");
  }
  if (!IsExternalName(spec)) {
    ValidateClusterIps(spec, errors);
    return;
  }

  constexpr char kNoAddress[] = "a Service of type ExternalName has no address";
  if (!spec.cluster_ips().empty()) errors.Forbidden(path.Child("clusterIPs"), kNoAddress);
  if (!spec.ip_families().empty()) errors.Forbidden(path.Child("ipFamilies"), kNoAddress);
  if (spec.has_ip_family_policy()) errors.Forbidden(path.Child("ipFamilyPolicy"), kNoAddress);
  ValidateRequiredText(absl::StripSuffix(spec.external_name(), "."), CheckDnsSubdomain,
                       path.Child("externalName"), errors);
}

void ValidateServicePort(const v1::ServicePort& port, const FieldPath& path, FieldErrors& errors) {
  ValidatePortNumber(port.port(), path.Child("port"), errors);
  ValidateChoice(port.protocol(), {"SCTP", "TCP", "UDP"}, path.Child("protocol"), errors);
  const v1::IntOrString& target = port.target_port();
  if (target.type() == kIntOrStringNumber) {
    ValidatePortNumber(target.int_val(), path.Child("targetPort"), errors);
  } else {
    ValidateText(target.str_val(), CheckPortName, path.Child("targetPort"), errors);
  }
  if (port.has_app_protocol()) {
    ValidateText(port.app_protocol(), CheckLabelKey, path.Child("appProtocol"), errors);
  }
}

void ValidateServicePorts(const v1::ServiceSpec& spec, const FieldPath& path, FieldErrors& errors) {
  if (spec.ports().empty() && !IsHeadless(spec) && !IsExternalName(spec)) errors.Required(path);
  NameSet names;
  absl::flat_hash_set<std::pair<absl::string_view, int>> numbers;
  absl::flat_hash_set<std::pair<absl::string_view, int>> node_ports;
  for (int i = 0; i < spec.ports_size(); ++i) {
    const v1::ServicePort& port = spec.ports(i);
    const FieldPath port_path = path.Index(i);
    if (!port.name().empty()) {
      ValidateText(port.name(), CheckDnsLabel, port_path.Child("name"), errors);
      ValidateUnique(port.name(), names, port_path.Child("name"), errors);
    } else if (spec.ports_size() > 1) {
      errors.Required(port_path.Child("name"), "each of several ports needs a name");
    }
    ValidateServicePort(port, port_path, errors);
    if (!numbers.emplace(port.protocol(), port.port()).second) {
      errors.Duplicate(port_path, absl::StrCat(port.port(), "/", port.protocol()));
    }
    if (port.node_port() == 0) continue;
    if (spec.type() == kClusterIpService) {
      errors.Forbidden(port_path.Child("nodePort"), "set `type: NodePort` to have a node port");
    }
    if (!node_ports.emplace(port.protocol(), port.node_port()).second) {
      errors.Duplicate(port_path.Child("nodePort"), absl::StrCat(port.node_port()));
    }
  }
}

void ValidateSourceRanges(const v1::Service& service, FieldErrors& errors) {
  const v1::ServiceSpec& spec = service.spec();
  const StringMap& annotations = service.metadata().annotations();
  if (const auto& ranges = spec.load_balancer_source_ranges(); !ranges.empty()) {
    const FieldPath path("spec.LoadBalancerSourceRanges");
    if (!IsLoadBalancer(spec)) errors.Forbidden(path, kOnlyForLoadBalancers);
    for (int i = 0; i < ranges.size(); ++i) {
      ValidateText(absl::StripAsciiWhitespace(ranges[i]), CheckCidr, path.Index(i), errors);
    }
  } else if (annotations.contains(kSourceRangesAnnotation)) {
    const FieldPath parent("metadata.annotations");
    const FieldPath path = parent.Key(kSourceRangesAnnotation);
    if (!IsLoadBalancer(spec)) errors.Forbidden(path, kOnlyForLoadBalancers);
    const absl::string_view list =
        absl::StripAsciiWhitespace(annotations.at(kSourceRangesAnnotation));
    if (list.empty()) return;
    for (const absl::string_view range : absl::StrSplit(list, ',')) {
      ValidateText(absl::StripAsciiWhitespace(range), CheckCidr, path, errors);
    }
  }
}

void ValidateLoadBalancing(const v1::ServiceSpec& spec, const FieldPath& path,
                           FieldErrors& errors) {
  if (spec.has_allocate_load_balancer_node_ports() && !IsLoadBalancer(spec)) {
    errors.Forbidden(path.Child("allocateLoadBalancerNodePorts"), kOnlyForLoadBalancers);
  }
  if (spec.has_load_balancer_class() && IsLoadBalancer(spec)) {
    ValidateText(spec.load_balancer_class(), CheckLabelKey, path.Child("loadBalancerClass"),
                 errors);
  } else if (spec.has_load_balancer_class()) {
    errors.Forbidden(path.Child("loadBalancerClass"), kOnlyForLoadBalancers);
  }
  if (spec.health_check_node_port() != 0 && !HasHealthCheck(spec)) {
    errors.Invalid(path.Child("healthCheckNodePort"), spec.health_check_node_port(),
                   "is only for a LoadBalancer whose externalTrafficPolicy is Local");
  }
}

void ValidateTrafficPolicies(const v1::ServiceSpec& spec, const FieldPath& path,
                             FieldErrors& errors) {
  ValidateChoice(spec.session_affinity(), {"ClientIP", "None"}, path.Child("sessionAffinity"),
                 errors);
  if (spec.session_affinity() == "ClientIP") {
    ValidateRange(spec.session_affinity_config().client_ip().timeout_seconds(), 1,
                  kMaxAffinitySeconds, path.Child("sessionAffinityConfig.clientIP.timeoutSeconds"),
                  errors);
  }
  const FieldPath external = path.Child("externalTrafficPolicy");
  if (IsReachedFromOutside(spec)) {
    ValidateChoice(spec.external_traffic_policy(), {"Cluster", "Local"}, external, errors);
  } else if (!spec.external_traffic_policy().empty()) {
    errors.Invalid(external, spec.external_traffic_policy(),
                   "is only for a Service with node ports, a load balancer or externalIPs");
  }
  if (spec.has_internal_traffic_policy()) {
    ValidateChoice(spec.internal_traffic_policy(), {"Cluster", "Local"},
                   path.Child("internalTrafficPolicy"), errors);
  }
  if (spec.has_traffic_distribution()) {
    ValidateChoice(spec.traffic_distribution(), {"PreferClose", "PreferSameZone", "PreferSameNode"},
                   path.Child("trafficDistribution"), errors);
  }
}

void ValidateTopologyAnnotations(const StringMap& annotations, FieldErrors& errors) {
  const auto mode = annotations.find(kTopologyModeAnnotation);
  const auto hints = annotations.find(kTopologyHintsAnnotation);
  if (mode == annotations.end() || hints == annotations.end() || mode->second == hints->second) {
    return;
  }
  errors.Invalid(FieldPath("metadata.annotations").Key(kTopologyModeAnnotation), mode->second,
                 absl::StrCat("must agree with ", kTopologyHintsAnnotation));
}

void ValidateIngress(const v1::LoadBalancerIngress& ingress, const FieldPath& path,
                     FieldErrors& errors) {
  if (!ingress.ip().empty()) {
    ValidateText(ingress.ip(), CheckIp, path.Child("ip"), errors);
    ValidateChoice(ingress.ip_mode(), {"Proxy", "VIP"}, path.Child("ipMode"), errors);
  } else if (ingress.has_ip_mode()) {
    errors.Forbidden(path.Child("ipMode"), "needs an ip");
  }
  if (ingress.hostname().empty()) return;
  ValidateText(ingress.hostname(), CheckDnsSubdomain, path.Child("hostname"), errors);
  if (CheckIp(ingress.hostname()).empty()) {
    errors.Invalid(path.Child("hostname"), ingress.hostname(), "an address belongs in ip");
  }
}

// Warns if `text`, an address or a CIDR range, is spelled unclearly.
void WarnOfUnclearAddress(absl::string_view text, absl::string_view field,
                          std::vector<std::string>& warnings) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(absl::StripAsciiWhitespace(text), '/');
  if (!CheckIp(parts.first).empty()) return;
  size_t prefix = 0;
  if (IsAmbiguousIp(text)) {
    warnings.push_back(absl::StrCat(field, ": programs read \"", text,
                                    "\" in different ways; write it in the standard form"));
  } else if (absl::SimpleAtoi(parts.second, &prefix) && SetsBitsAfterPrefix(parts.first, prefix)) {
    warnings.push_back(absl::StrCat(field, ": \"", text,
                                    "\" sets bits after its prefix; write the start of the range"));
  }
}

}  // namespace

void ValidateService(const v1::Service& service, FieldErrors& errors) {
  ValidateMetadata(service.metadata(), Scope::kNamespace, CheckDns1035Label, errors);
  ValidateTopologyAnnotations(service.metadata().annotations(), errors);
  const FieldPath path("spec");
  const v1::ServiceSpec& spec = service.spec();
  ValidateServiceType(spec, path, errors);
  ValidateServicePorts(spec, path.Child("ports"), errors);
  ValidateLabels(spec.selector(), path.Child("selector"), errors);
  for (int i = 0; i < spec.external_ips_size(); ++i) {
    ValidateText(spec.external_ips(i), CheckExternalIp, path.Child("externalIPs").Index(i), errors);
  }
  ValidateSourceRanges(service, errors);
  ValidateLoadBalancing(spec, path, errors);
  ValidateTrafficPolicies(spec, path, errors);
}

void ValidateServiceUpdate(const v1::ServiceSpec& spec, const v1::ServiceSpec& old,
                           FieldErrors& errors) {
  const FieldPath path("spec");
  if (!IsExternalName(spec) && !IsExternalName(old)) {
    ValidateUnchanged(spec.cluster_ip() == old.cluster_ip(), path.Child("clusterIPs").Index(0),
                      errors);
  }
  if (IsLoadBalancer(spec) && IsLoadBalancer(old)) {
    ValidateUnchanged(spec.load_balancer_class() == old.load_balancer_class(),
                      path.Child("loadBalancerClass"), errors);
  }
  if (HasHealthCheck(spec) && HasHealthCheck(old) &&
      spec.health_check_node_port() != old.health_check_node_port()) {
    errors.Forbidden(path.Child("healthCheckNodePort"), "field is immutable");
  }
}

void ValidateServiceStatus(const v1::Service& service, FieldErrors& errors) {
  const FieldPath path("status.loadBalancer.ingress");
  const auto& ingress = service.status().load_balancer().ingress();
  if (!ingress.empty() && !IsLoadBalancer(service.spec())) {
    errors.Forbidden(path, kOnlyForLoadBalancers);
    return;
  }
  for (int i = 0; i < ingress.size(); ++i) ValidateIngress(ingress[i], path.Index(i), errors);
  ValidateTransitionTimes(service.status().conditions(), FieldPath("status.conditions"), errors);
}

void WarnOfService(const v1::Service& service, std::vector<std::string>& warnings) {
  const v1::ServiceSpec& spec = service.spec();
  if (service.metadata().annotations().contains(kTopologyHintsAnnotation)) {
    warnings.push_back(absl::StrCat("metadata.annotations[", kTopologyHintsAnnotation,
                                    "]: deprecated; use ", kTopologyModeAnnotation));
  }
  const auto warn_if_ignored = [&](bool is_set, const char* field, const char* why) {
    if (is_set) {
      warnings.push_back(absl::StrCat("spec.", field, ": ignored, since the Service ", why));
    }
  };
  if (IsHeadless(spec)) {
    warn_if_ignored(!spec.load_balancer_ip().empty(), "loadBalancerIP", "is headless");
    warn_if_ignored(!spec.external_ips().empty(), "externalIPs", "is headless");
    warn_if_ignored(spec.session_affinity() != "None", "sessionAffinity", "is headless");
  }
  if (IsExternalName(spec)) {
    warn_if_ignored(!spec.external_ips().empty(), "externalIPs", "is of type ExternalName");
  } else {
    warn_if_ignored(!spec.external_name().empty(), "externalName", "is not of type ExternalName");
  }

  WarnOfUnclearAddress(spec.cluster_ip(), "spec.clusterIP", warnings);
  WarnOfUnclearAddress(spec.load_balancer_ip(), "spec.loadBalancerIP", warnings);
  for (const std::string& ip : spec.external_ips()) {
    WarnOfUnclearAddress(ip, "spec.externalIPs", warnings);
  }
  for (const std::string& range : spec.load_balancer_source_ranges()) {
    WarnOfUnclearAddress(range, "spec.loadBalancerSourceRanges", warnings);
  }
}

}  // namespace pinnace
