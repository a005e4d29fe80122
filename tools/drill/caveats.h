#pragma once

#include <map>
#include <string>

#include "tools/drill/availability.h"
#include "tools/drill/cluster_state.h"

namespace pinnace::drill {

enum class CaveatTopic { kNotRecovered, kProbeNotRun, kCommandNotRun };

struct CaveatKey {
  inspect::ObjectRef workload;
  CaveatTopic topic;

  friend bool operator<(const CaveatKey& a, const CaveatKey& b) {
    return a.workload != b.workload ? a.workload < b.workload : a.topic < b.topic;
  }
};

// Sentences that qualify a drill's figures. There is at most one for each workload and topic, so
// that the caveats of many runs can be merged.
using Caveats = std::map<CaveatKey, std::string>;

// Returns a caveat for each workload that has not recovered. `state` is the state at the end of a
// drill that passed.
Caveats CaveatsOfShortfalls(const std::map<inspect::ObjectRef, Availability>& workloads,
                            const ClusterState& state);

// Returns what the figures leave out because the nodes are simulated.
Caveats CaveatsOfSimulation(const std::map<inspect::ObjectRef, Availability>& workloads,
                            const ClusterState& state);

}  // namespace pinnace::drill
