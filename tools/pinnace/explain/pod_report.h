#pragma once

#include <string>

#include "pinnace/v1/scheduler.pb.h"

namespace pinnace::cli {

// Returns the scheduler's explanation as text. Nodes with the same scores or the same objections
// are shown as one group. Unless `all_nodes` is set, only the first groups and the first nodes of
// each are shown, so that the text fits on a screen.
std::string PodReport(const v1::ExplainResponse& explanation, bool all_nodes);

}  // namespace pinnace::cli
