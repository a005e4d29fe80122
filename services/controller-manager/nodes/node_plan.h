#pragma once

#include <optional>
#include <vector>

#include <absl/time/time.h>

#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace::controller_manager {

// Returns the status of a node whose agent has fallen silent, in which every condition that the
// agent reports is Unknown. Returns nothing if the node has that status already.
std::optional<v1::NodeStatus> PlanSilence(const v1::Node& node, absl::Time now);

// What to do about the NoExecute taint of a node that is not ready.
enum class EvictionPolicy {
  kEvict,    // Add the taint.
  kWait,     // Keep the taint if it is there, but do not add it yet.
  kSuspend,  // Remove the taint.
};

// Returns the node's taints, with those that follow from its conditions and from spec.unschedulable
// brought up to date, and all others left alone. Returns nothing if no taint changes.
std::optional<std::vector<v1::Taint>> PlanTaints(const v1::Node& node, EvictionPolicy policy,
                                                 absl::Time now);

}  // namespace pinnace::controller_manager
