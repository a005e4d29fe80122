#pragma once

#include <map>
#include <string>
#include <utility>

#include "tools/drill/availability.h"
#include "tools/drill/cluster_state.h"

namespace pinnace::drill {

enum class CaveatTopic { kNotRecovered, kProbeNotRun, kCommandNotRun };

// Sentences that qualify a drill's figures. There is one for a workload and topic, so that the
// caveats of many runs can be merged.
using Caveats = std::map<std::pair<inspect::ObjectRef, CaveatTopic>, std::string>;

// Why the workloads that are still short are so. `state` is that of the end of a drill that
// passed.
Caveats CaveatsOfShortfalls(const std::map<inspect::ObjectRef, Availability>& workloads,
                            const ClusterState& state);

// What the figures leave out because the nodes are simulated.
Caveats CaveatsOfSimulation(const std::map<inspect::ObjectRef, Availability>& workloads,
                            const ClusterState& state);

}  // namespace pinnace::drill
