#pragma once

#include <absl/status/status.h>

#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/cluster/launcher.h"
#include "tools/local/cluster/up_plan.h"

namespace pinnace::local {

// Carries out a plan from PlanUp(), while the caller holds the folder's lock:
//
//   1. Starts the store and the api-servers, and saves the settings once they serve.
//   2. Heals every fault.
//   3. Starts the controller-managers, the schedulers and the agents.
//   4. Deletes the Nodes that the plan removes, and waits until the others are Ready.
//
// A process that already runs as the settings say is left alone. The ports that the api-server has
// picked are written to `plan`, as is whether the user's consent overruled a refusal of the store.
absl::Status BringUp(const ClusterFolder& folder, const UpOptions& options, Launcher& launcher,
                     UpReport& plan);

}  // namespace pinnace::local
