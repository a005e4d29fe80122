#pragma once

#include <absl/status/status.h>

#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/settings.h"

namespace pinnace::local {

// Stops every process of the cluster. Each stops before the processes that it depends on, so that
// none logs errors about them.
absl::Status StopAllProcesses(const ClusterFolder& folder);

// Stops each agent that the settings no longer list, and deletes its files.
absl::Status RemoveUnlistedAgents(const ClusterFolder& folder, const Settings& settings);

}  // namespace pinnace::local
