#pragma once

#include <vector>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/explain/objections.h"

namespace pinnace::scheduler {

// Ways to let in a pod that fits nowhere, those with the fewest changes first.
//
// Nodes with the same troubles are alike, so it takes the nearest of each sort, and tries
// combinations of one fix for each of its troubles. A combination counts only if the filters then
// pass some node, and loses each change that it turns out not to need. Adding a node is tried too.
std::vector<v1::Remedy> FindRemedies(const Case& given, const std::vector<Objections>& by_node);

}  // namespace pinnace::scheduler
