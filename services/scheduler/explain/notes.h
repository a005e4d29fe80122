#pragma once

#include <string>
#include <vector>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/explain/case.h"

namespace pinnace::scheduler {

// The usual surprises that apply, given the rest of the explanation: a pod that no profile takes or
// that is gated, more anti-affine replicas than domains, a rule that a misspelt key has made idle,
// and a preference that other scores outweigh.
std::vector<std::string> NotesOn(const Case& given, const v1::ExplainResponse& explanation);

}  // namespace pinnace::scheduler
