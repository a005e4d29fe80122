#pragma once

#include <absl/status/status.h>

#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/cluster/launcher.h"

namespace pinnace::local {

// Fails if one member of the cluster's own etcd has lost its folder, since etcd does not take such
// a member back. The error lists the steps to replace the member. Those steps need the other
// members, so this function starts them before it fails.
absl::Status CheckNoMemberIsLost(const ClusterFolder& folder, const Settings& settings,
                                 Launcher& launcher);

}  // namespace pinnace::local
