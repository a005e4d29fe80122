#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libs/api/host_ports.h"
#include "libs/api/object.h"
#include "libs/api/resources.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {

// Why a node will not run a pod, as it appears in the pod's status.
struct Refusal {
  std::string reason;  // "OutOfcpu"
  std::string message;
};

// A node's own account of what it has promised. It has the last word on a pod, which may have been
// bound by hand, or by a scheduler that knew less.
class NodeLedger {
 public:
  void SetNode(ObjectPtr node);
  bool has_node() const { return node_ != nullptr; }

  // The kubelet's checks, in its order: the operating system, room, node affinity, host ports and
  // NoExecute taints. Needs the node.
  std::optional<Refusal> Check(const v1::PodSpec& pod) const;

  void Reserve(const v1::PodSpec& pod);
  void Release(const v1::PodSpec& pod);

 private:
  std::optional<Refusal> CheckRoom(const v1::PodSpec& pod) const;

  ObjectPtr node_;
  Amounts allocatable_;
  std::vector<v1::Taint> evicting_taints_;
  Amounts used_;
  std::vector<HostPort> ports_;
};

}  // namespace pinnace
