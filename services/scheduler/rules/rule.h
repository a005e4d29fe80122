#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/index/node_set.h"
#include "services/scheduler/rules/sieve.h"

namespace pinnace::scheduler {

inline constexpr int kMaxScore = 100;

// The pod that is being placed.
struct Candidate {
  const PodTemplate& pod;
  absl::string_view node_name;  // The pod's spec.nodeName, which a template leaves out.
  // The pod's own entry in the index, if it has one, so that the pod is not counted against itself.
  const IndexedPod* self = nullptr;
};

// Whether a pod that is nominated to a node counts as being on it while the candidate is placed.
inline bool CountsAsPlaced(const IndexedPod& nominated_pod, const Candidate& candidate) {
  return &nominated_pod != candidate.self && !nominated_pod.node &&
         nominated_pod.compiled->priority >= candidate.pod.priority;
}

// The nodes that passed every filter.
struct FeasibleNodes {
  // Sets each of `scores` to its node's entry in `by_node`.
  void Gather(absl::Span<const uint8_t> by_node, absl::Span<int32_t> scores) const {
    const bool has_no_gaps = list.empty() || list.back() + 1 == list.size();
    if (has_no_gaps) {
      std::copy_n(by_node.begin(), list.size(), scores.begin());
    } else {
      for (size_t i = 0; i < list.size(); ++i) scores[i] = by_node[list[i]];
    }
  }

  NodeSet set;
  std::vector<NodeId> list;  // The same nodes, in increasing order of id.
};

// One of kube-scheduler's plugins: a filter, a score or both, over all nodes at once. A rule is
// made for one index, and what it answers depends only on that index and the pod.
class Rule {
 public:
  virtual ~Rule() = default;

  // The plugin's name in Kubernetes.
  virtual absl::string_view name() const = 0;

  // Rejects nodes before any rule's Filter() runs.
  virtual void PreFilter(const Candidate& /*candidate*/, Sieve& /*sieve*/) const {}
  virtual void Filter(const Candidate& /*candidate*/, Sieve& /*sieve*/) const {}
  // Writes a score from 0 to kMaxScore for each of `nodes.list`. Returns false instead when it has
  // nothing to say about this pod, which counts as 0 everywhere.
  virtual bool Score(const Candidate& /*candidate*/, const FeasibleNodes& /*nodes*/,
                     absl::Span<int32_t> /*scores*/) const {
    return false;
  }
};

}  // namespace pinnace::scheduler
