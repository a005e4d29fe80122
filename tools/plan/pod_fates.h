#pragma once

#include <string>
#include <vector>

#include "tools/inspect/drain.h"
#include "tools/inspect/explain/workload_name.h"
#include "tools/plan/cluster_copy.h"

namespace pinnace::plan {

// What a change does to one pod. A pod "moves" when it is removed and a similar pod replaces it.
struct PodFate {
  enum class Type { kCreated, kMoved, kPreempted, kDeleted, kPending, kStuck };

  bool is_trouble() const { return type == Type::kPending || type == Type::kStuck; }

  Type type = Type::kCreated;
  inspect::WorkloadName workload;
  ObjectKey pod;
  std::string from;  // The node that the pod was on, or empty.
  std::string to;    // The node that the pod or its replacement is on, or empty.
  std::string reason;
};

// Compares the pods that the copy had `before` a change with those that it has now. Returns a fate
// for each pod that the change affects, in order of type and then of pod.
std::vector<PodFate> FatesOfPods(const ObjectTable& before, const ClusterCopy& copy,
                                 const inspect::UndrainedPods& undrained);

}  // namespace pinnace::plan
