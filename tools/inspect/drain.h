#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "tools/inspect/cluster_driver.h"
#include "tools/inspect/workload_index.h"

namespace pinnace::inspect {

// The pods that a drain has left on their nodes, each with the reason.
using UndrainedPods = std::map<ObjectKey, std::string>;

// Whether the pod is a DaemonSet's, or the mirror of a static pod. A drain leaves these alone.
bool IsDaemonOrMirrorPod(const Object& pod);

// Cordons or uncordons the nodes, and returns the first error.
absl::Status SetCordoned(ClusterDriver& cluster, const std::vector<std::string>& nodes,
                         bool cordoned);

// Does what `kubectl drain --ignore-daemonsets --force` does: cordons the nodes, and asks for each
// pod's eviction until the pod has gone. Returns the pods that remain after `limit`. The caller
// keeps `index` up to date with the cluster.
absl::StatusOr<UndrainedPods> DrainNodes(ClusterDriver& cluster, const WorkloadIndex& index,
                                         const std::vector<std::string>& nodes,
                                         absl::Duration limit);

}  // namespace pinnace::inspect
