#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/drill/clusters/target_cluster.h"
#include "tools/inspect/workload_index.h"

namespace pinnace::drill {

// Whether it is a DaemonSet's pod or the mirror of a static one, which a drain leaves alone.
bool IsDaemonOrMirrorPod(const Object& pod);

absl::Status SetCordoned(TargetCluster& cluster, const std::vector<std::string>& nodes,
                         bool cordoned);

// As `kubectl drain --ignore-daemonsets --force`: cordons the nodes, and asks for each pod's
// eviction until it has gone. Returns those that are still there after `limit`, each with what
// holds it.
absl::StatusOr<std::map<ObjectKey, std::string>> DrainNodes(TargetCluster& cluster,
                                                            const inspect::WorkloadIndex& index,
                                                            const std::vector<std::string>& nodes,
                                                            absl::Duration limit);

}  // namespace pinnace::drill
