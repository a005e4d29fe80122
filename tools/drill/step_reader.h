#pragma once

#include "pinnace/config/drill.pb.h"
#include "tools/drill/read_context.h"

namespace pinnace::drill {

// It follows the story as it reads, and so refuses a step that could not be taken by then.
std::vector<Step> ReadSteps(const config::Drill& file, ReadContext& context);

}  // namespace pinnace::drill
