#pragma once

#include <optional>
#include <vector>

#include <absl/time/time.h>

#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace::controller_manager {

// The status of a node whose agent has fallen silent: what the agent reports is now Unknown.
// Nothing if the status says so already.
std::optional<v1::NodeStatus> PlanSilence(const v1::Node& node, absl::Time now);

// What to do about the NoExecute taint of a node that is not ready.
enum class EvictionPolicy {
  kEvict,    // Add it.
  kWait,     // Keep it if it is there, but do not add it yet.
  kSuspend,  // Take it off.
};

// Makes the taints that mirror a node's conditions and spec.unschedulable agree with them, and
// leaves all others alone. Nothing if they agree already.
std::optional<std::vector<v1::Taint>> PlanTaints(const v1::Node& node, EvictionPolicy policy,
                                                 absl::Time now);

}  // namespace pinnace::controller_manager
