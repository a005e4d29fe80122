#include "tools/inspect/explain/required_nodes.h"

namespace pinnace::inspect {
namespace {

// Returns a selector that a node meets only if it meets both `first` and `second`.
v1::NodeSelector BothSelectors(const v1::NodeSelector& first, const v1::NodeSelector& second) {
  if (first.node_selector_terms().empty()) return second;
  v1::NodeSelector both;
  for (const v1::NodeSelectorTerm& one : first.node_selector_terms()) {
    for (const v1::NodeSelectorTerm& other : second.node_selector_terms()) {
      v1::NodeSelectorTerm& term = *both.add_node_selector_terms();
      term = one;
      term.MergeFrom(other);
    }
  }
  return both;
}

}  // namespace

void RequireNodes(const v1::NodeSelector& nodes, v1::PodSpec& pod) {
  if (nodes.node_selector_terms().empty()) return;
  v1::NodeAffinity& affinity = *pod.mutable_affinity()->mutable_node_affinity();
  v1::NodeSelector& required =
      *affinity.mutable_required_during_scheduling_ignored_during_execution();
  required = BothSelectors(required, nodes);
}

}  // namespace pinnace::inspect
