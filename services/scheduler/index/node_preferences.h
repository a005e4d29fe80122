#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libs/object/selector.h"
#include "libs/views/taints.h"
#include "pinnace/v1/pod.pb.h"
#include "services/scheduler/index/node_set.h"
#include "services/scheduler/index/node_table.h"

// What a pod asks of a node's name, labels and taints, in a form that tests all nodes at once.
namespace pinnace::scheduler {

// A compiled NodeSelectorTerm. A term that is empty or not valid matches no node.
class NodeTerm {
 public:
  explicit NodeTerm(const v1::NodeSelectorTerm& term);

  NodeSet Matching(const NodeTable& nodes) const;
  // The names from the term's `metadata.name In` fields. A node must have every one of them.
  const std::set<std::string>& names() const { return names_; }

 private:
  bool usable_;
  std::vector<Requirement> labels_;
  std::set<std::string> names_;
  std::vector<std::string> excluded_names_;
};

// A pod's nodeSelector and node affinity.
struct NodeAffinityTerms {
  struct Preference {
    NodeTerm term;
    int weight;
  };

  static NodeAffinityTerms Of(const v1::PodSpec& spec);
  static NodeAffinityTerms Of(const v1::NodeAffinity& affinity);

  // The nodes that meet the selector and the required terms.
  NodeSet Matching(const NodeTable& nodes) const;

  Selector selector;
  std::optional<std::vector<NodeTerm>> required;  // A node must meet one of the terms.
  std::vector<Preference> preferred;
};

// The nodes with a NoSchedule or NoExecute taint that is not tolerated.
NodeSet NodesWithUntoleratedTaints(const Tolerations& tolerations, const NodeTable& nodes);

}  // namespace pinnace::scheduler
