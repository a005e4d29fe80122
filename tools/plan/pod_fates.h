#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/inspect/explain/workload_name.h"
#include "tools/plan/cluster_copy.h"

namespace pinnace::plan {

// What becomes of one pod. A pod "moves" when one like it takes its place.
struct PodFate {
  enum class Type { kCreated, kMoved, kPreempted, kDeleted, kPending, kStuck };

  bool is_trouble() const { return type == Type::kPending || type == Type::kStuck; }

  Type type = Type::kCreated;
  inspect::WorkloadName workload;
  ObjectKey pod;
  std::string from;  // Nodes, where they apply.
  std::string to;
  std::string reason;
};

// Compares the pods that the copy had `before` with those that it has. `undrained` are the pods
// that a drain left, each with what holds it. The fates are in order of type and pod.
std::vector<PodFate> FatesOfPods(const ObjectTable& before, const ClusterCopy& copy,
                                 std::map<ObjectKey, std::string> undrained);

}  // namespace pinnace::plan
