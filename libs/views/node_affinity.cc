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
    return field.values_size() == 1 &&
           (field.values(0) == node_name) == (field.operator_() == "In");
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
  return !affinity.has_required_during_scheduling_ignored_during_execution() ||
         absl::c_any_of(
             affinity.required_during_scheduling_ignored_during_execution().node_selector_terms(),
             [&](const auto& term) { return MatchesTerm(term, node_name, node_labels); });
}

}  // namespace pinnace
