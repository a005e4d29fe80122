#pragma once

#include <optional>
#include <string>
#include <vector>

#include "services/scheduler/decision.h"

namespace pinnace::scheduler {

// The reason of a victim's DisruptionTarget condition.
inline constexpr char kPreemptedReason[] = "PreemptionByScheduler";

struct Preemption {
  NodeId node = 0;
  std::vector<const IndexedPod*> victims;  // The most important first.
  int budget_violations = 0;
};

struct PreemptionSearch {
  std::optional<Preemption> found;
  // If none was found: why not, in Kubernetes' words, and whether the pod keeps its nominated node.
  std::string why_not;
  bool keeps_nomination = false;
  std::vector<Signal> retry_on;  // The signals to wait for, besides the decision's.
};

// Looks for pods of lower priority whose removal would make room for a pod that fits nowhere, as
// kube-scheduler would if it tried every node. The index is left as it was.
//
// On each node, all the pods of lower priority are taken away. Each is then reprieved, or put back,
// if the pod still fits with it. The pods that a PodDisruptionBudget protects are tried first, and
// otherwise the order is by priority, then age.
//
// The best node is chosen by these criteria, in order:
//   1. The fewest budget violations.
//   2. The lowest priority of its most important victim.
//   3. The lowest sum of its victims' priorities, which nearly always favours fewer victims.
//   4. The fewest victims.
//   5. The latest start time of its most important victim.
//   6. The first name.
//
// A pod does not preempt again while its earlier victims are still terminating on its nominated
// node.
PreemptionSearch SearchPreemption(ClusterIndex& index, const Profile& profile,
                                  const Candidate& candidate, const Decision& decision);

}  // namespace pinnace::scheduler
