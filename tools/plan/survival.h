#pragma once

#include <string>

#include "libs/text/json.h"
#include "tools/plan/cluster_copy.h"

namespace pinnace::plan {

// Tries the loss of each node, or of each zone, and reports the workloads that it harms or leaves
// in doubt. The copy is left as it is: each trial runs in a fork of this process, which costs far
// less than a new copy.
absl::StatusOr<boost::json::object> TrySingleLosses(ClusterCopy& copy, bool of_zones);

}  // namespace pinnace::plan
