#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libs/api/selector.h"
#include "tools/pinnace/drill/census.h"

namespace pinnace::drill {

// One object, or the pods that a selector matches in the namespace of `ref`.
struct Subject {
  Ref ref;
  std::optional<Selector> selector;

  std::string ToString() const;
  // By name, with those that are terminating or have ended.
  std::vector<ObjectPtr> Pods(const Census& census) const;
};

// All that is stated must hold. The limits count pods that are neither terminating nor ended.
struct Expectation {
  std::string where;  // "drill.yaml:12"
  Subject subject;
  std::optional<int> min_ready;
  std::optional<int> max_pods;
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
  std::optional<std::string> WhyNot(const Census& census) const;
};

// Its status says that it has what it wants, and none of that is on a node that is down.
bool IsSettled(const Ref& workload, const Census& census);

}  // namespace pinnace::drill
