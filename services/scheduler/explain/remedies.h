#pragma once

#include <vector>

#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/explain/objections.h"

namespace pinnace::scheduler {

// Returns ways to let in a pod that fits nowhere, with the fewest changes first.
//
// Nodes with the same causes are alike, so the search takes the node of each sort that is nearest
// to fitting, and tries combinations of one fix for each of its causes. A combination counts only
// if the filters then pass some node. Each change that it turns out not to need is dropped. Adding
// a node is tried too.
std::vector<v1::Remedy> FindRemedies(const Case& given, const std::vector<Objections>& by_node);

}  // namespace pinnace::scheduler
