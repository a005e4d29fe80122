#pragma once

#include "pinnace/v1/service.pb.h"

// Questions about the spec of a Service.
namespace pinnace {

// The values of spec.type.
inline constexpr char kClusterIpService[] = "ClusterIP";
inline constexpr char kNodePortService[] = "NodePort";
inline constexpr char kLoadBalancerService[] = "LoadBalancer";
inline constexpr char kExternalNameService[] = "ExternalName";

// What a headless Service has in place of a cluster IP.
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
// Whether the api-server allocates a node port to each port that names none.
inline bool GetsNodePorts(const v1::ServiceSpec& spec) {
  return spec.type() == kNodePortService ||
         (IsLoadBalancer(spec) && spec.allocate_load_balancer_node_ports());
}
// Whether the Service needs a healthCheckNodePort.
inline bool HasHealthCheck(const v1::ServiceSpec& spec) {
  return IsLoadBalancer(spec) && spec.external_traffic_policy() == "Local";
}
// Whether the Service takes traffic from outside the cluster, and so has an externalTrafficPolicy.
inline bool IsReachedFromOutside(const v1::ServiceSpec& spec) {
  return MayHaveNodePorts(spec) ||
         (spec.type() == kClusterIpService && !spec.external_ips().empty());
}

}  // namespace pinnace
