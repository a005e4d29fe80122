#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/inspect/dump/dump.h"
#include "tools/plan/doubts.h"

// What a dump leaves out is assumed not to exist, unless the rest of the dump shows that it does.
// Each function here returns the doubts that one such gap raises.
namespace pinnace::plan {

// Returns a doubt for each workload that counts Ready pods, if the dump has no pod of its
// namespace.
std::set<Doubt> DoubtsOfMissingPods(const inspect::Dump& dump);

// Returns a doubt for each of the `nodes` that has a volume in use, if none of the node's pods in
// the dump could be using it.
std::set<Doubt> DoubtsOfMissingVolumeUsers(const inspect::Dump& dump,
                                           const std::set<std::string>& nodes);

// If the dump has no Namespace, returns a doubt for each of the `placed` pods whose placement
// depends on a namespace's labels: by an affinity term of its own, or by the anti-affinity of a pod
// in the dump.
std::set<Doubt> DoubtsOfMissingNamespaces(const inspect::Dump& dump,
                                          const std::vector<ObjectPtr>& placed);

}  // namespace pinnace::plan
