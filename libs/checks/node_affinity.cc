#include "libs/checks/node_affinity.h"

#include <string>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

void ValidateLabelRequirement(const v1::NodeSelectorRequirement& requirement, const FieldPath& path,
                              FieldErrors& errors) {
  const std::string& op = requirement.operator_();
  const FieldPath values = path.Child("values");
  if (IsOneOf(op, {"In", "NotIn"})) {
    if (requirement.values().empty()) errors.Required(values, "In and NotIn need a value");
  } else if (IsOneOf(op, {"Exists", "DoesNotExist"})) {
    if (!requirement.values().empty()) {
      errors.Forbidden(values, "Exists and DoesNotExist take no values; use In or NotIn");
    }
  } else if (IsOneOf(op, {"Gt", "Lt"})) {
    if (requirement.values_size() != 1) errors.Required(values, "Gt and Lt take exactly one value");
  } else {
    errors.Invalid(path.Child("operator"), op, "must be In, NotIn, Exists, DoesNotExist, Gt or Lt");
  }
  ValidateText(requirement.key(), CheckLabelKey, path.Child("key"), errors);
}

void ValidateFieldRequirement(const v1::NodeSelectorRequirement& requirement, const FieldPath& path,
                              FieldErrors& errors) {
  const FieldPath values = path.Child("values");
  if (!IsOneOf(requirement.operator_(), {"In", "NotIn"})) {
    errors.Invalid(path.Child("operator"), requirement.operator_(), "must be In or NotIn");
  } else if (requirement.values_size() != 1) {
    errors.Required(values, "give exactly one name; for several nodes, write a term for each");
  }
  if (requirement.key() != "metadata.name") {
    errors.Invalid(path.Child("key"), requirement.key(),
                   "must be metadata.name; labels go in matchExpressions");
    return;
  }
  for (int i = 0; i < requirement.values_size(); ++i) {
    ValidateText(requirement.values(i), CheckDnsSubdomain, values.Index(i), errors);
  }
}

// Validates a required or a preferred term. A preferred term may hold values that no label could
// have, which only cause a warning.
void ValidateNodeTerm(const v1::NodeSelectorTerm& term, bool required, const FieldPath& path,
                      FieldErrors& errors) {
  const FieldPath expressions = path.Child("matchExpressions");
  for (int i = 0; i < term.match_expressions_size(); ++i) {
    const v1::NodeSelectorRequirement& requirement = term.match_expressions(i);
    ValidateLabelRequirement(requirement, expressions.Index(i), errors);
    if (!required) continue;
    for (int j = 0; j < requirement.values_size(); ++j) {
      ValidateText(requirement.values(j), CheckLabelValue,
                   expressions.Index(i).Child("values").Index(j), errors);
    }
  }
  for (int i = 0; i < term.match_fields_size(); ++i) {
    ValidateFieldRequirement(term.match_fields(i), path.Child("matchFields").Index(i), errors);
  }
}

}  // namespace

void ValidateNodeAffinity(const v1::NodeAffinity& affinity, const FieldPath& path,
                          FieldErrors& errors) {
  if (affinity.has_required_during_scheduling_ignored_during_execution()) {
    const auto& terms =
        affinity.required_during_scheduling_ignored_during_execution().node_selector_terms();
    const FieldPath required = path.Child(kRequiredTerms);
    const FieldPath list_path = required.Child("nodeSelectorTerms");
    if (terms.empty()) errors.Required(list_path, "give at least one term");
    for (int i = 0; i < terms.size(); ++i) {
      ValidateNodeTerm(terms[i], /*required=*/true, list_path.Index(i), errors);
    }
  }
  const auto& terms = affinity.preferred_during_scheduling_ignored_during_execution();
  const FieldPath list_path = path.Child(kPreferredTerms);
  for (int i = 0; i < terms.size(); ++i) {
    ValidateRange(terms[i].weight(), 1, 100, list_path.Index(i).Child("weight"), errors);
    ValidateNodeTerm(terms[i].preference(), /*required=*/false,
                     list_path.Index(i).Child("preference"), errors);
  }
}

}  // namespace pinnace
