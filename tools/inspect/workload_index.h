#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/inspect/dump/dump.h"

namespace pinnace::inspect {

// Names one object.
struct ObjectRef {
  const Kind* kind = nullptr;
  ObjectKey key;

  // "deployment/web", or outside the default namespace "deployment/web (shop)".
  std::string ToString() const;

  friend bool operator==(const ObjectRef&, const ObjectRef&) = default;
  friend bool operator<(const ObjectRef& a, const ObjectRef& b) {
    return a.key != b.key ? a.key < b.key : a.kind->number < b.kind->number;
  }
};

inline ObjectRef RefTo(const Object& object) { return {&object.kind(), object.key()}; }

// What a pod belongs to, as its user sees it: a Deployment, not that one's ReplicaSet. A pod that
// nothing manages is its own workload.
ObjectRef WorkloadOf(const Object& pod);

// A cluster's nodes, workloads and pods, with the pods counted by workload.
//
// It knows one thing that the cluster takes seconds to learn: which nodes are down. Their pods
// serve nobody, whatever their status says.
class WorkloadIndex {
 public:
  static absl::Span<const Kind* const> Kinds();

  // `handler` hears of each workload whose counts may have changed.
  void OnChange(std::function<void(const ObjectRef&)> handler) { on_change_ = std::move(handler); }

  // False for a kind that it does not follow.
  bool Apply(const ObjectPtr& before, const ObjectPtr& after);
  void SetDown(const std::string& node, bool down);
  // A pod that is discounted serves nobody either.
  void SetPresumedUnready(const Object& pod, bool discounted);

  const Dump& objects() const { return objects_; }
  const ObjectPtr& Find(const ObjectRef& ref) const { return objects_.Of(*ref.kind).Find(ref.key); }
  bool IsDown(absl::string_view node) const { return down_.contains(std::string(node)); }
  bool IsServing(const Object& pod) const;

  // Those that exist, less the ReplicaSets of Deployments and the pods of others.
  std::vector<ObjectRef> Workloads() const;
  // By name. For a pod, it is that pod.
  std::vector<ObjectPtr> PodsOf(const ObjectRef& workload) const;
  int ReadyPods(const ObjectRef& workload) const;
  // Nothing for what is gone, or is not meant to keep running.
  std::optional<int> WantedPods(const ObjectRef& workload) const;

 private:
  struct Members {
    ObjectTable pods;
    int ready = 0;
  };

  Dump objects_;
  std::map<ObjectRef, Members> members_;
  std::set<std::string> down_;
  std::set<std::string, std::less<>> presumed_unready_;  // Uids.
  std::function<void(const ObjectRef&)> on_change_ = [](const ObjectRef&) {};
};

}  // namespace pinnace::inspect
