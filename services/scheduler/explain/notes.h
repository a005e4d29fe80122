#pragma once

#include <string>
#include <vector>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/explain/case.h"

namespace pinnace::scheduler {

// Returns a note for each of these common surprises that applies: no profile takes the pod, or it
// has scheduling gates; anti-affinity allows fewer replicas than are wanted; a misspelt key leaves
// a rule without effect; other scores outweigh a preference.
std::vector<std::string> NotesOn(const Case& given, const v1::ExplainResponse& explanation);

}  // namespace pinnace::scheduler
