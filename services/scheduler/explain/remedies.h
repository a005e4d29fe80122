#pragma once

#include <vector>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/explain/objections.h"

namespace pinnace::scheduler {

// Returns ways to make an unschedulable pod fit, with the fewest changes first.
//
// The search groups the nodes by their causes. From each group it takes the node that is nearest to
// fitting, and tries combinations of one fix for each cause. A combination counts only if some node
// then passes the filters, and any change that proves unnecessary is dropped from it. Adding a node
// is tried too.
std::vector<v1::Remedy> FindRemedies(const Case& given, const std::vector<Objections>& by_node);

}  // namespace pinnace::scheduler
