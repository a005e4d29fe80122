#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/inspect/dump/dump.h"
#include "tools/plan/doubts.h"

// What a dump leaves out is supposed not to exist, unless the rest of the dump shows that it does.
// Each of these gives the doubts that one such gap raises.
namespace pinnace::plan {

// A workload counts Ready pods, and the dump has no pod of its namespace.
std::set<Doubt> DoubtsOfMissingPods(const inspect::Dump& dump);

// One of the `nodes` has a volume in use, and none of its pods in the dump could be the user.
std::set<Doubt> DoubtsOfMissingVolumeUsers(const inspect::Dump& dump,
                                           const std::set<std::string>& nodes);

// The dump has no Namespace, and whether one of the `placed` pods may be where it is depends on a
// namespace's labels: by a term of its own, or by the anti-affinity of a pod of the dump.
std::set<Doubt> DoubtsOfMissingNamespaces(const inspect::Dump& dump,
                                          const std::vector<ObjectPtr>& placed);

}  // namespace pinnace::plan
