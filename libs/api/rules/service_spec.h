#pragma once

#include <string>
#include <vector>

#include "libs/api/field_errors.h"
#include "pinnace/v1/service.pb.h"

// What follows from a Service alone. The registry adds what depends on the other Services: which
// addresses and node ports are free.
namespace pinnace {

inline constexpr char kClusterIpService[] = "ClusterIP";
inline constexpr char kNodePortService[] = "NodePort";
inline constexpr char kLoadBalancerService[] = "LoadBalancer";
inline constexpr char kExternalNameService[] = "ExternalName";

// In place of a cluster IP, for a headless Service.
inline constexpr char kNoClusterIp[] = "None";

inline bool IsLoadBalancer(const v1::ServiceSpec& spec) {
  return spec.type() == kLoadBalancerService;
}
inline bool IsExternalName(const v1::ServiceSpec& spec) {
  return spec.type() == kExternalNameService;
}
inline bool IsHeadless(const v1::ServiceSpec& spec) {
  return spec.cluster_ips_size() == 1 && spec.cluster_ips(0) == kNoClusterIp;
}
inline bool MayHaveNodePorts(const v1::ServiceSpec& spec) {
  return spec.type() == kNodePortService || IsLoadBalancer(spec);
}
// Whether a port that names no node port is given one.
inline bool GetsNodePorts(const v1::ServiceSpec& spec) {
  return spec.type() == kNodePortService ||
         (IsLoadBalancer(spec) && spec.allocate_load_balancer_node_ports());
}
inline bool HasHealthCheck(const v1::ServiceSpec& spec) {
  return IsLoadBalancer(spec) && spec.external_traffic_policy() == "Local";
}
inline bool IsReachedFromOutside(const v1::ServiceSpec& spec) {
  return MayHaveNodePorts(spec) ||
         (spec.type() == kClusterIpService && !spec.external_ips().empty());
}

// Gives an update the addresses and node ports that it leaves out and `old` was allocated.
void KeepAllocatedValues(v1::ServiceSpec& spec, const v1::ServiceSpec& old);

// Fills in clusterIPs, ipFamilies and ipFamilyPolicy, for a cluster that has only IPv4, and refuses
// what such a cluster cannot give. `old` is empty for a new Service.
void SettleIpFamilies(v1::ServiceSpec& spec, const v1::ServiceSpec& old, FieldErrors& errors);

// That clusterIP, clusterIPs, ipFamilies and ipFamilyPolicy are well formed and agree.
void ValidateClusterIps(const v1::ServiceSpec& spec, FieldErrors& errors);

// These are for a Service whose values have been allocated.
void ValidateService(const v1::Service& service, FieldErrors& errors);
void ValidateServiceChange(const v1::ServiceSpec& spec, const v1::ServiceSpec& old,
                           FieldErrors& errors);
void ValidateServiceStatus(const v1::Service& service, FieldErrors& errors);
void WarnOfService(const v1::Service& service, std::vector<std::string>& warnings);

}  // namespace pinnace
