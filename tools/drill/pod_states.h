#pragma once

#include <string>
#include <vector>

#include "tools/drill/cluster_state.h"

namespace pinnace::drill {

// "ready", "terminating", "Pending: 0/3 nodes are available…", and so on.
std::string DescribePodState(const Object& pod, const ClusterState& state);

// An indented table of the pods, their nodes and their states. Of many, it shows the unready first.
std::string ListPods(std::vector<ObjectPtr> pods, const ClusterState& state);

}  // namespace pinnace::drill
