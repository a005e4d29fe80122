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
struct Ref {
  const Kind* kind = nullptr;
  ObjectKey key;

  // "deployment/web", or outside the default namespace "deployment/web (shop)".
  std::string ToString() const;

  friend bool operator==(const Ref&, const Ref&) = default;
  friend bool operator<(const Ref& a, const Ref& b) {
    return a.key != b.key ? a.key < b.key : a.kind->number < b.kind->number;
  }
};

inline Ref RefTo(const Object& object) { return {&object.kind(), object.key()}; }

// What a pod belongs to, as its user sees it: a Deployment, not that one's ReplicaSet. A pod that
// nothing manages is its own workload.
Ref WorkloadOf(const Object& pod);

// A cluster's nodes, workloads and pods, with the pods counted by workload.
//
// It knows one thing that the cluster takes seconds to learn: which nodes are down. Their pods
// serve nobody, whatever their status says.
class Census {
 public:
  static absl::Span<const Kind* const> Kinds();

  // `handler` hears of each workload whose counts may have changed.
  void OnChange(std::function<void(const Ref&)> handler) { on_change_ = std::move(handler); }

  // False for a kind that it does not follow.
  bool Apply(const ObjectPtr& before, const ObjectPtr& after);
  void SetDown(const std::string& node, bool down);
  // A pod that is discounted serves nobody either.
  void Discount(const Object& pod, bool discounted);

  const Dump& objects() const { return objects_; }
  const ObjectPtr& Find(const Ref& ref) const { return objects_.Of(*ref.kind).Find(ref.key); }
  bool IsDown(absl::string_view node) const { return down_.contains(std::string(node)); }
  bool Serves(const Object& pod) const;

  // Those that exist, less the ReplicaSets of Deployments and the pods of others.
  std::vector<Ref> Workloads() const;
  // By name. For a pod, it is that pod.
  std::vector<ObjectPtr> PodsOf(const Ref& workload) const;
  int Ready(const Ref& workload) const;
  // Nothing for what is gone, or is not meant to keep running.
  std::optional<int> Wanted(const Ref& workload) const;

 private:
  struct Members {
    ObjectTable pods;
    int ready = 0;
  };

  Dump objects_;
  std::map<Ref, Members> members_;
  std::set<std::string> down_;
  std::set<std::string, std::less<>> discounted_;  // Uids.
  std::function<void(const Ref&)> on_change_ = [](const Ref&) {};
};

}  // namespace pinnace::inspect
