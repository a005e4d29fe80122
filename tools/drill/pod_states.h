#pragma once

#include <string>
#include <vector>

#include "tools/drill/cluster_state.h"

namespace pinnace::drill {

// Returns the pod's state in words, such as "ready", "terminating" or "Pending: 0/3 nodes are
// available".
std::string DescribePodState(const Object& pod, const ClusterState& state);

// Returns an indented table of the pods, their nodes and their states. If there are too many to
// show, the unready pods come first.
std::string ListPods(std::vector<ObjectPtr> pods, const ClusterState& state);

}  // namespace pinnace::drill
