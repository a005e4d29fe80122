#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/views/host_ports.h"
#include "libs/views/resources.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::kubelet_agent {

// Why a node will not run a pod, as it appears in the pod's status.
struct Rejection {
  std::string reason;  // "OutOfcpu"
  std::string message;
};

// Decides whether one node admits a pod, and accounts for the resources and host ports of those
// that it has admitted. The node checks each pod itself, since a pod may have been bound by hand,
// or by a scheduler with a stale cache.
class PodAdmitter {
 public:
  // `node` is null if the Node has been deleted.
  void SetNode(ObjectPtr node);
  bool has_node() const { return node_ != nullptr; }

  // Returns why the pod is rejected, or nothing if it is admitted. These are the kubelet's checks,
  // in its order: the operating system, resources, node affinity, host ports and NoExecute taints.
  // Requires has_node().
  std::optional<Rejection> Check(const v1::PodSpec& pod) const;

  // Sets aside what the pod has been granted, which during a resize is not what its spec asks for.
  void Reserve(const v1::Pod& pod);
  // Gives back what Reserve() set aside for the pod with this uid.
  void Release(absl::string_view uid);

 private:
  struct Reservation {
    Amounts amounts;
    std::vector<HostPort> ports;
  };

  std::optional<Rejection> CheckRoom(const v1::PodSpec& pod) const;

  ObjectPtr node_;
  Amounts allocatable_;
  std::vector<v1::Taint> evicting_taints_;
  Amounts used_;                 // The sum of the reservations' amounts.
  std::vector<HostPort> ports_;  // The host ports of all reservations.
  absl::flat_hash_map<std::string, Reservation> reservations_;  // By the pod's uid.
};

}  // namespace pinnace::kubelet_agent
