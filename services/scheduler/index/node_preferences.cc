#include "services/scheduler/index/node_preferences.h"

#include <utility>

namespace pinnace::scheduler {

NodeTerm::NodeTerm(const v1::NodeSelectorTerm& term)
    : usable_(!term.match_expressions().empty() || !term.match_fields().empty()) {
  for (const v1::NodeSelectorRequirement& test : term.match_expressions()) {
    absl::StatusOr<Requirement> requirement = Requirement::Make(
        test.key(), test.operator_(), {test.values().begin(), test.values().end()});
    if (requirement.ok()) {
      labels_.push_back(*std::move(requirement));
    } else {
      usable_ = false;
    }
  }
  for (const v1::NodeSelectorRequirement& test : term.match_fields()) {
    const bool names_one_node = test.key() == "metadata.name" && test.values_size() == 1;
    if (names_one_node && test.operator_() == "In") {
      names_.insert(test.values(0));
    } else if (names_one_node && test.operator_() == "NotIn") {
      excluded_names_.push_back(test.values(0));
    } else {
      usable_ = false;
    }
  }
}

NodeSet NodeTerm::Matching(const NodeTable& nodes) const {
  if (!usable_) return {};
  NodeSet matching = nodes.all();
  for (const Requirement& requirement : labels_) matching &= nodes.NodesMeeting(requirement);
  for (const std::string& name : names_) matching &= nodes.NodesNamed(name);
  for (const std::string& name : excluded_names_) matching -= nodes.NodesNamed(name);
  return matching;
}

NodeAffinityTerms NodeAffinityTerms::Of(const v1::PodSpec& spec) {
  NodeAffinityTerms terms = Of(spec.affinity().node_affinity());
  terms.selector = Selector::FromEqualities(spec.node_selector());
  return terms;
}

NodeAffinityTerms NodeAffinityTerms::Of(const v1::NodeAffinity& affinity) {
  NodeAffinityTerms terms;
  if (affinity.has_required_during_scheduling_ignored_during_execution()) {
    terms.required.emplace();
    for (const v1::NodeSelectorTerm& term :
         affinity.required_during_scheduling_ignored_during_execution().node_selector_terms()) {
      terms.required->emplace_back(term);
    }
  }
  for (const auto& each : affinity.preferred_during_scheduling_ignored_during_execution()) {
    terms.preferred.push_back({NodeTerm(each.preference()), each.weight()});
  }
  return terms;
}

NodeSet NodeAffinityTerms::Matching(const NodeTable& nodes) const {
  NodeSet matching;
  if (required) {
    for (const NodeTerm& term : *required) matching |= term.Matching(nodes);
  } else {
    matching = nodes.all();
  }
  for (const Requirement& each : selector.requirements()) matching &= nodes.NodesMeeting(each);
  return matching;
}

NodeSet NodesWithUntoleratedTaints(const Tolerations& tolerations, const NodeTable& nodes) {
  NodeSet repelling;
  for (const auto& [key, tainted] : nodes.taints()) {
    if (tainted.taint.effect() != kPreferNoSchedule &&
        FindToleration(tolerations, tainted.taint) == nullptr) {
      repelling |= tainted.nodes;
    }
  }
  return repelling;
}

}  // namespace pinnace::scheduler
