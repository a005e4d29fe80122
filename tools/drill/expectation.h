#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/explain/goal.h"
#include "libs/object/selector.h"
#include "tools/drill/cluster_state.h"

namespace pinnace::drill {

// What a step or an expectation is about: one object, or the pods that a selector matches in the
// namespace of `ref`.
struct Subject {
  inspect::ObjectRef ref;
  std::optional<Selector> selector;

  std::string ToString() const;
  bool Includes(const Object& pod) const;
  // Returns the subject's pods in order of name, including those that are terminating or have
  // ended.
  std::vector<ObjectPtr> Pods(const inspect::WorkloadIndex& index) const;
};

// Some conditions on a subject, all of which must hold. The limits count the pods that are neither
// terminating nor ended, except that `max_running` counts all pods whose containers may be running.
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
  std::optional<bool> settled;  // Set only for a workload.
  std::optional<bool> ready;    // Set only for a node.
  // These two are set only for a custom object or a definition.
  std::optional<bool> exists;
  std::optional<Goal> condition;

  // Returns words such as "deployment/web has at least 2 ready and has at most 1 on a node".
  std::string ToString() const;
  // Returns what is the case instead, such as "it has 1 ready", or nothing if the expectation
  // holds.
  std::optional<std::string> WhyNot(const ClusterState& state) const;
};

// Returns the error of a drill that has no verdict on the expectation.
absl::Status CannotTell(const Expectation& expectation, absl::string_view why);

// Returns the subject's pods whose containers may be running, whether or not the cluster still
// wants them.
std::vector<ObjectPtr> RunningPods(const Subject& subject, const ClusterState& state);

// Whether the workload's status says that it has the pods that it wants, and they are really
// serving.
bool IsSettled(const inspect::ObjectRef& workload, const inspect::WorkloadIndex& index);
// Whether the workload is settled in the state's index, or is a Job that completed and has since
// expired.
bool IsSettled(const inspect::ObjectRef& workload, const ClusterState& state);

}  // namespace pinnace::drill
