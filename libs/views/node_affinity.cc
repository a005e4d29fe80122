#include "libs/views/node_affinity.h"

#include <absl/algorithm/container.h>

#include "libs/object/selector.h"

namespace pinnace {

bool MatchesTerm(const v1::NodeSelectorTerm& term, absl::string_view node_name,
                 const Labels& node_labels) {
  if (term.match_expressions().empty() && term.match_fields().empty()) return false;
  const auto label_holds = [&](const v1::NodeSelectorRequirement& expression) {
    const absl::StatusOr<Requirement> requirement =
        Requirement::Make(expression.key(), expression.operator_(),
                          {expression.values().begin(), expression.values().end()});
    return requirement.ok() && requirement->Accepts(node_labels.Find(expression.key()));
  };
  // Validation allows only metadata.name, with In or NotIn and one value.
  const auto field_holds = [&](const v1::NodeSelectorRequirement& field) {
    if (field.values_size() != 1) return false;
    const bool is_named = field.values(0) == node_name;
    return field.operator_() == "In" ? is_named : !is_named;
  };
  return absl::c_all_of(term.match_expressions(), label_holds) &&
         absl::c_all_of(term.match_fields(), field_holds);
}

bool MeetsNodeAffinity(const v1::PodSpec& spec, absl::string_view node_name,
                       const Labels& node_labels) {
  for (const auto& [key, value] : spec.node_selector()) {
    if (node_labels.Find(key) != value) return false;
  }
  const v1::NodeAffinity& affinity = spec.affinity().node_affinity();
  if (!affinity.has_required_during_scheduling_ignored_during_execution()) return true;
  const auto& required = affinity.required_during_scheduling_ignored_during_execution();
  return absl::c_any_of(required.node_selector_terms(), [&](const v1::NodeSelectorTerm& term) {
    return MatchesTerm(term, node_name, node_labels);
  });
}

}  // namespace pinnace
