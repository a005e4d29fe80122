#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "libs/api/object.h"
#include "services/scheduler/index/node_loads.h"
#include "services/scheduler/index/node_table.h"
#include "services/scheduler/index/peer_selectors.h"
#include "services/scheduler/index/pod_sets.h"
#include "services/scheduler/index/pod_template.h"
#include "services/scheduler/index/signal.h"
#include "services/scheduler/index/tally.h"

namespace pinnace::scheduling {

// A pod that has not ended. Its address is fixed until it is removed.
struct IndexedPod {
  ObjectPtr object;
  std::shared_ptr<PodTemplate> compiled;
  std::optional<NodeId> node;  // Where it is bound, or assumed to be.

  bool assumed() const { return node && object->node_name().empty(); }
};

// The cluster, arranged so that a decision reads bitsets and flat arrays and never looks at a pod.
//
//   index.Apply(nullptr, node);
//   const IndexedPod& pod = *index.PutPod(pending);
//   Decision decision = Decide(index, profile, {index.Prepare(pod)});
//   index.Assume(pod, PickWinner(decision, random));
//
// Objects may come in any order. A pod counts only while its node exists. A change costs in
// proportion to what it touches, and what nothing uses any longer is released.
class ClusterIndex {
 public:
  explicit ClusterIndex(SignalHandler raise = [](Signal) {});
  ClusterIndex(const ClusterIndex&) = delete;
  ClusterIndex& operator=(const ClusterIndex&) = delete;

  // Takes a change as an informer reports it, and ignores kinds that no rule reads.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);
  // Adds or updates a pod, keeping any assumption about it. One that has ended is removed instead,
  // and gives null.
  const IndexedPod* PutPod(const ObjectPtr& object);
  void RemovePod(const ObjectKey& key);

  // Counts an unbound pod as if it were on the node, until it is bound or Forget() is called.
  void Assume(const IndexedPod& pod, NodeId node);
  void Forget(const IndexedPod& pod);

  // The pod's template, with the parts that depend on other objects brought up to date.
  const PodTemplate& Prepare(const IndexedPod& pod);

  // Null when there is none.
  const IndexedPod* FindPod(const ObjectKey& key) const;
  const NodeTable& nodes() const { return nodes_; }
  const NodeLoads& loads() const { return loads_; }
  // How many things it holds, of all sorts. Zero once every object is gone.
  size_t entries() const;

 private:
  void SetNode(absl::string_view name, const ObjectPtr& node);
  void Place(IndexedPod& pod, NodeId node);
  void Unplace(IndexedPod& pod);
  void ReleaseIfUnused(NodeId node);
  // `pods` is 1 or -1.
  void Count(const IndexedPod& pod, int pods);

  const SignalHandler raise_;
  NodeTable nodes_;
  NodeLoads loads_;
  PodSetIndex sets_;
  TallyPool tallies_{nodes_, raise_};
  TemplateCompiler compiler_{sets_, tallies_};
  PeerSelectors peers_;
  absl::node_hash_map<ObjectKey, IndexedPod> pods_;
  std::vector<absl::flat_hash_set<const IndexedPod*>> pods_on_;  // By node.
};

}  // namespace pinnace::scheduling
