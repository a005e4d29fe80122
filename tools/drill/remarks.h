#pragma once

#include <map>
#include <string>
#include <utility>

#include "tools/drill/availability.h"
#include "tools/drill/evidence.h"

namespace pinnace::drill {

enum class RemarkTopic { kNotRecovered, kProbeNotRun, kCommandNotRun };

// Sentences that qualify a drill's figures. There is one for a workload and topic, so that the
// remarks of many runs can be merged.
using Remarks = std::map<std::pair<inspect::Ref, RemarkTopic>, std::string>;

// Why the workloads that are still short are so. `evidence` is that of the end of a drill that
// passed.
Remarks RemarkOnShortfalls(const std::map<inspect::Ref, Availability>& workloads,
                           const Evidence& evidence);

// What the figures leave out because the nodes are simulated.
Remarks RemarkOnSimulation(const std::map<inspect::Ref, Availability>& workloads,
                           const Evidence& evidence);

}  // namespace pinnace::drill
