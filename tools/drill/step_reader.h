#pragma once

#include <vector>

#include "pinnace/config/drill.pb.h"
#include "tools/drill/read_context.h"

namespace pinnace::drill {

// Reads the drill's steps, and notes their mistakes in `context`. The reader keeps track of the
// faults and objects so far, and so refuses a step that could not be taken by then.
std::vector<Step> ReadSteps(const config::Drill& file, ReadContext& context);

}  // namespace pinnace::drill
