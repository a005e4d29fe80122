#pragma once

#include <absl/status/status.h>

#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/cluster/launcher.h"

namespace pinnace::local {

// Fails, with the steps to replace it, if one member of the cluster's own etcd has lost its folder.
// etcd does not take such a member back. Before failing, it starts the other members, since those
// steps need them.
absl::Status CheckNoMemberIsLost(const ClusterFolder& folder, const Settings& settings,
                                 Launcher& launcher);

}  // namespace pinnace::local
