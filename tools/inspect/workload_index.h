#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/types/span.h>

#include "tools/inspect/dump/dump.h"

namespace pinnace::inspect {

// Names one object.
struct ObjectRef {
  const Kind* kind = nullptr;
  ObjectKey key;

  // Returns "deployment/web", or outside the default namespace "deployment/web (shop)".
  std::string ToString() const;

  friend bool operator==(const ObjectRef&, const ObjectRef&) = default;
  friend bool operator<(const ObjectRef& a, const ObjectRef& b) {
    return a.key != b.key ? a.key < b.key : KindOrder()(a.kind, b.kind);
  }
};

inline ObjectRef RefTo(const Object& object) { return {&object.kind(), object.key()}; }

inline bool IsCustomOrDefinition(const Kind& kind) {
  return kind.custom() || &kind == &kinds::kCustomResourceDefinition;
}

// Returns the workload that a pod belongs to, as its user sees it: a Deployment, and not the
// Deployment's ReplicaSet. A pod that no built-in workload manages is its own workload.
ObjectRef WorkloadOf(const Object& pod);

// A cluster's nodes, workloads and pods, with the pods counted by workload. It also holds the
// definitions and the custom objects that it is given.
//
// The index also knows one thing that the cluster takes seconds to learn: which nodes are down.
// The pods of those nodes do not count as ready, whatever their status says.
class WorkloadIndex {
 public:
  // Returns the kinds of the nodes, workloads, pods and budgets.
  static absl::Span<const Kind* const> Kinds();

  // Sets the handler that is called with each workload whose counts may have changed.
  void OnChange(std::function<void(const ObjectRef&)> handler) { on_change_ = std::move(handler); }

  // Records one change. `before` is null for a new object, and `after` for a removed one. Returns
  // false, and does nothing, if the index does not hold that kind.
  bool Apply(const ObjectPtr& before, const ObjectPtr& after);
  void SetDown(const std::string& node, bool down);
  // A pod that is presumed unready does not count as ready, whatever its status says.
  void SetPresumedUnready(const Object& pod, bool unready);

  const Dump& objects() const { return objects_; }
  // Returns the object, or null.
  const ObjectPtr& Find(const ObjectRef& ref) const { return objects_.Of(*ref.kind).Find(ref.key); }
  bool IsDown(absl::string_view node) const { return down_.contains(std::string(node)); }
  // Whether the pod is Ready, and is not terminating, presumed unready or on a node that is down.
  bool IsServing(const Object& pod) const;

  // Returns the workloads and the pods that have no controller, in order.
  std::vector<ObjectRef> Workloads() const;
  // Returns the workload's pods, in order of name. If `workload` names a pod, returns just that
  // pod.
  std::vector<ObjectPtr> PodsOf(const ObjectRef& workload) const;
  // Returns how many of the workload's pods are serving.
  int ReadyPods(const ObjectRef& workload) const;
  // Returns how many pods the workload wants. Returns nothing for a workload that is gone or going,
  // has a controller, or is not meant to keep running.
  std::optional<int> WantedPods(const ObjectRef& workload) const;

 private:
  struct Members {
    ObjectTable pods;
    int ready = 0;  // Always the number of `pods` that are serving.
  };

  Dump objects_;
  std::map<ObjectRef, Members> members_;                 // By workload.
  std::set<std::string> down_;                           // The names of the nodes that are down.
  std::set<std::string, std::less<>> presumed_unready_;  // The uids of pods.
  std::function<void(const ObjectRef&)> on_change_ = [](const ObjectRef&) {};
};

}  // namespace pinnace::inspect
