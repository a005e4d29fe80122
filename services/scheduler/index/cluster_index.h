#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "libs/object/object_table.h"
#include "services/scheduler/index/claim_nodes.h"
#include "services/scheduler/index/node_images.h"
#include "services/scheduler/index/node_loads.h"
#include "services/scheduler/index/node_table.h"
#include "services/scheduler/index/peer_selectors.h"
#include "services/scheduler/index/pod_sets.h"
#include "services/scheduler/index/pod_template.h"
#include "services/scheduler/index/signal.h"
#include "services/scheduler/index/tally.h"

namespace pinnace::scheduler {

// A pod that has not ended. Its address is fixed until it is removed.
struct IndexedPod {
  ObjectPtr object;
  std::shared_ptr<PodTemplate> compiled;
  std::optional<NodeId> node;  // Where the pod is bound, or assumed to be.
  // The node on which victims were preempted for this pod. Empty once the pod is bound.
  std::string nominated_node;

  bool assumed() const { return node && object->node_name().empty(); }
};

// The cluster, arranged so that a decision reads bitsets and flat arrays and never looks at a pod.
//
//   index.Apply(nullptr, node);
//   const IndexedPod& pod = *index.PutPod(pending);
//   Decision decision = Decide(index, profile, CandidateOf(index, profile, pod));
//   index.Assume(pod, PickWinner(decision, random));
//
// Objects may come in any order. A pod counts only while its node exists. The cost of a change is
// proportional to the entries that it touches, and unused entries are freed.
class ClusterIndex {
 public:
  explicit ClusterIndex(SignalHandler raise = [](Signal) {});
  ClusterIndex(const ClusterIndex&) = delete;
  ClusterIndex& operator=(const ClusterIndex&) = delete;

  // Takes a change as an informer reports it, and ignores kinds that no rule reads.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);
  // Adds or updates a pod, and keeps any assumption about it. A pod that has ended is removed
  // instead, and the result is then null.
  const IndexedPod* PutPod(const ObjectPtr& object);
  void RemovePod(const ObjectKey& key);

  // Counts an unbound pod as if it were on the node, until it is bound or Forget() is called.
  void Assume(const IndexedPod& pod, NodeId node);
  void Forget(const IndexedPod& pod);

  // Sets the pod's nominated node, before its status shows that. An empty name clears it.
  void Nominate(const IndexedPod& pod, absl::string_view node);

  // Returns the pod's template, with the parts that depend on other objects brought up to date.
  const PodTemplate& Prepare(const IndexedPod& pod, const DefaultSpread& spread);
  // Like Prepare(), for a pod that need not be in the index.
  std::shared_ptr<const PodTemplate> Compile(const Object& pod, const DefaultSpread& spread);

  // Returns null if the index has no such pod.
  const IndexedPod* FindPod(const ObjectKey& key) const;
  // Returns the pods that count against the node, ordered by namespace and name.
  std::vector<const IndexedPod*> PodsOn(NodeId node) const;
  bool HasPlacedPodBelow(int32_t priority) const {
    return !placed_by_priority_.empty() && placed_by_priority_.begin()->first < priority;
  }
  // The pods that have a nominated node, by that node's name. Some may have been assumed since.
  using NominatedPods = absl::btree_map<std::string, absl::btree_map<ObjectKey, const IndexedPod*>>;
  const NominatedPods& nominated_pods() const { return nominated_pods_; }
  const ObjectTable& budgets() const { return budgets_; }
  const ClaimNodes& claims() const { return claims_; }
  const NodeImages& images() const { return images_; }
  const NodeTable& nodes() const { return nodes_; }
  const NodeLoads& loads() const { return loads_; }
  // How many entries the index holds, of all sorts. Tests check that none outlives its object.
  size_t entries() const;

 private:
  friend class Trial;

  void SetNode(absl::string_view name, const ObjectPtr& node);
  void Place(IndexedPod& pod, NodeId node);
  void Unplace(IndexedPod& pod);
  void ReleaseIfUnused(NodeId node);
  // Adds the pod to the node's pods if `pods` is 1, and takes it away if `pods` is -1.
  void AddToNode(const IndexedPod& pod, NodeId node, int pods);
  // The part of AddToNode() that updates loads and tallies, which exist only while the Node does.
  void Count(const IndexedPod& pod, NodeId node, int pods);

  int trials_ = 0;  // How many Trials are open. No signal is raised during a trial.
  const SignalHandler raise_;
  NodeTable nodes_;
  NodeLoads loads_;
  NodeImages images_;
  ClaimNodes claims_;
  PodSetIndex sets_;
  TallyPool tallies_{nodes_, raise_};
  TemplateCompiler compiler_{sets_, tallies_};
  PeerSelectors peers_;
  absl::node_hash_map<ObjectKey, IndexedPod> pods_;
  std::vector<absl::flat_hash_set<const IndexedPod*>> pods_on_;  // By node.
  absl::btree_map<int32_t, int> placed_by_priority_;
  NominatedPods nominated_pods_;
  ObjectTable budgets_;
};

}  // namespace pinnace::scheduler
