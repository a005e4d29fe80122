#pragma once

#include <string>

#include <absl/time/time.h>

#include "services/kubelet-agent/runtimes/simulated/subnet.h"

namespace pinnace::kubelet_agent {

// What the pods of a simulated node share. libs/faults/node_stop.h tells where the times are kept.
struct SimulatedNode {
  explicit SimulatedNode(const std::string& name) : subnet(name) {}

  // A node is down from a stop until the cluster has stored its next boot. That write cannot land
  // while a fault keeps the node stopped, so this also holds for a node whose agent runs on.
  bool is_down() const { return stopped > booted; }

  Subnet subnet;
  absl::Time stopped = absl::InfinitePast();  // When the node was last stopped.
  absl::Time booted = absl::InfinitePast();   // When it last booted, by the stored Node.
};

}  // namespace pinnace::kubelet_agent
