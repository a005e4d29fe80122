#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/object/selector.h"
#include "tools/drill/cluster_state.h"

namespace pinnace::drill {

// One object, or the pods that a selector matches in the namespace of `ref`.
struct Subject {
  inspect::ObjectRef ref;
  std::optional<Selector> selector;

  std::string ToString() const;
  bool Includes(const Object& pod) const;
  // By name, with those that are terminating or have ended.
  std::vector<ObjectPtr> Pods(const inspect::WorkloadIndex& index) const;
};

// All that is stated must hold. The limits count pods that are neither terminating nor ended, but
// `max_running` counts all whose containers may be running.
struct Expectation {
  std::string where;  // "drill.yaml:12"
  Subject subject;
  std::optional<int> min_ready;
  std::optional<int> max_pods;
  std::optional<int> max_running;
  std::optional<int> max_per_node;
  std::optional<int> max_per_zone;
  std::optional<int> min_restarts;
  std::optional<int> max_restarts;
  std::optional<std::string> phase;
  std::optional<bool> settled;  // Of a workload.
  std::optional<bool> ready;    // Of a node.

  // "deployment/web has at least 2 ready, has at most 1 on a node"
  std::string ToString() const;
  // What is the case instead, or nothing if it holds: "it has 1 ready".
  std::optional<std::string> WhyNot(const ClusterState& state) const;
};

// The error of a drill that has no verdict on the expectation.
absl::Status CannotTell(const Expectation& expectation, absl::string_view why);

// The subject's pods whose containers may be running, whether or not the cluster still wants them.
std::vector<ObjectPtr> RunningPods(const Subject& subject, const ClusterState& state);

// Its status says that it has what it wants, and none of that is on a node that is down.
bool IsSettled(const inspect::ObjectRef& workload, const inspect::WorkloadIndex& index);
// As above, or it is a Job that completed and has expired.
bool IsSettled(const inspect::ObjectRef& workload, const ClusterState& state);

}  // namespace pinnace::drill
