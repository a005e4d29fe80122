#pragma once

#include <utility>
#include <vector>

#include "libs/base/executor.h"
#include "services/scheduler/index/cluster_index.h"

namespace pinnace::scheduler {

// Makes temporary changes to the index, to answer "what if", and undoes them in its destructor. The
// rules see the changes, but no signal is raised and no IndexedPod is altered. Trials may nest.
//
//   Trial trial(index);
//   trial.Remove(victim, node);
//   bool fits = !Filter(index, profile, candidate, NodeSet::Of(node)).feasible.empty();
class Trial {
 public:
  explicit Trial(ClusterIndex& index) : index_(index) { ++index_.trials_; }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() {
    for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) (*step)();
    --index_.trials_;
  }

  // The node must exist. Add() takes only a pod that is on no node, and Remove() only a pod that is
  // on that node.
  void Add(const IndexedPod& pod, NodeId node) { AddToNode(pod, node, 1); }
  void Remove(const IndexedPod& pod, NodeId node) { AddToNode(pod, node, -1); }

  // Changes one tally, and nothing else.
  void Adjust(const TallyPtr& tally, NodeId node, int pods) {
    tally->Add(node, pods);
    undo_.emplace_back([tally, node, pods] { tally->Add(node, -pods); });
  }

  // Adds or replaces a node.
  void Put(const ObjectPtr& node) {
    const std::optional<NodeId> id = index_.nodes().Find(node->name());
    undo_.emplace_back([this, node, before = id ? index_.nodes().object(*id) : nullptr] {
      index_.SetNode(node->name(), before);
    });
    index_.SetNode(node->name(), node);
  }

  bool empty() const { return undo_.empty(); }

 private:
  void AddToNode(const IndexedPod& pod, NodeId node, int pods) {
    index_.AddToNode(pod, node, pods);
    undo_.emplace_back([this, &pod, node, pods] { index_.AddToNode(pod, node, -pods); });
  }

  ClusterIndex& index_;
  std::vector<Task> undo_;
};

}  // namespace pinnace::scheduler
