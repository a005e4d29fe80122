#pragma once

#include "pinnace/v1/service.pb.h"

// Questions about the spec of a Service.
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

}  // namespace pinnace
