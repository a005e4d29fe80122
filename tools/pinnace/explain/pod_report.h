#pragma once

#include <string>

#include "pinnace/v1/scheduler.pb.h"

namespace pinnace::cli {

// An explanation as text. Nodes with the same scores or the same troubles are shown as one and,
// unless `all_nodes`, only the first groups and the first nodes of each, so that it fits on a
// screen.
std::string PodReport(const v1::ExplainResponse& explanation, bool all_nodes);

}  // namespace pinnace::cli
