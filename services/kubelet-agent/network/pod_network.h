#pragma once

#include <functional>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "libs/base/event_loop.h"
#include "libs/client/client.h"

namespace pinnace::kubelet_agent {

struct PodNetworkOptions {
  std::string node_name;
  std::string pod_cidr;  // "10.244.1.0/24". Peers learn it from the Node's spec.podCIDR.
  // Is called with each change in whether the network works: the rules load, `ip` runs, and the DNS
  // server is there. A route that the kernel refuses is only logged, as the fault may be the
  // peer's.
  std::function<void(std::optional<absl::Status>)> on_health;
};

// Keeps this machine's share of the pod network in step with the cluster, until the handle is
// dropped: the CNI config, routes to the other nodes, the rules of Services, and DNS records.
//
// The CNI config is written before this returns. Routes, rules and records are left as they are
// until the cluster has been read, and are never removed, so pods keep their network while the
// agent is away.
absl::StatusOr<Handle> StartPodNetwork(Environment env, Client& client, EventLoop& loop,
                                       const PodNetworkOptions& options);

}  // namespace pinnace::kubelet_agent
