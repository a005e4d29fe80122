#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/checks/node_affinity.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/object/names.h"
#include "libs/views/taints.h"

namespace pinnace {
namespace {

void ValidateLabelKeys(const Repeated<std::string>& keys, bool has_selector, const FieldPath& path,
                       FieldErrors& errors) {
  if (!keys.empty() && !has_selector) {
    errors.Forbidden(path, "it adds to a labelSelector, so give one; {} will do");
    return;
  }
  for (int i = 0; i < keys.size(); ++i) ValidateText(keys[i], CheckLabelKey, path.Index(i), errors);
}

// Validates the labelSelector and matchLabelKeys of an affinity term or a spread constraint. In a
// pod, the keys have been merged into the selector by now, so a key that is in both shows as a
// second requirement on that key.
template <typename Term>
void ValidateSelectorAndKeys(const Term& term, const FieldPath& path, FieldErrors& errors) {
  const v1::LabelSelector& selector = term.label_selector();
  ValidateLabelSelector(selector, path.Child("labelSelector"), errors);
  if (term.match_label_keys().empty()) return;
  ValidateLabelKeys(term.match_label_keys(), term.has_label_selector(),
                    path.Child("matchLabelKeys"), errors);
  absl::flat_hash_map<absl::string_view, int> positions;
  for (int i = 0; i < term.match_label_keys_size(); ++i) positions[term.match_label_keys(i)] = i;
  NameSet selected;
  for (const auto& [key, value] : selector.match_labels()) selected.insert(key);
  for (const v1::LabelSelectorRequirement& requirement : selector.match_expressions()) {
    const bool repeated = !selected.insert(requirement.key()).second;
    if (repeated && positions.contains(requirement.key())) {
      errors.Invalid(path.Index(positions[requirement.key()]), requirement.key(),
                     "this key is in both matchLabelKeys and labelSelector; keep one");
    }
  }
}

void ValidatePodTerm(const v1::PodAffinityTerm& term, const FieldPath& path, FieldErrors& errors) {
  ValidateSelectorAndKeys(term, path, errors);
  ValidateLabelSelector(term.namespace_selector(), path.Child("namespaceSelector"), errors);
  for (const std::string& name : term.namespaces()) {
    ValidateText(name, CheckDnsLabel, path.Child("namespace"), errors);
  }
  ValidateLabelKeys(term.mismatch_label_keys(), term.has_label_selector(),
                    path.Child("mismatchLabelKeys"), errors);
  const NameSet mismatched(term.mismatch_label_keys().begin(), term.mismatch_label_keys().end());
  for (int i = 0; i < term.match_label_keys_size(); ++i) {
    if (!mismatched.contains(term.match_label_keys(i))) continue;
    errors.Invalid(path.Child("matchLabelKeys").Index(i), term.match_label_keys(i),
                   "this key is in mismatchLabelKeys too; keep one");
  }
  if (term.topology_key().empty()) {
    errors.Required(path.Child("topologyKey"), "name a node label, such as kubernetes.io/hostname");
  } else {
    ValidateText(term.topology_key(), CheckLabelKey, path.Child("topologyKey"), errors);
  }
}

template <typename Affinity>
void ValidatePodAffinity(const Affinity& affinity, const FieldPath& path, FieldErrors& errors) {
  const auto& required = affinity.required_during_scheduling_ignored_during_execution();
  for (int i = 0; i < required.size(); ++i) {
    ValidatePodTerm(required[i], path.Child(kRequiredTerms).Index(i), errors);
  }
  const auto& preferred = affinity.preferred_during_scheduling_ignored_during_execution();
  const FieldPath list_path = path.Child(kPreferredTerms);
  for (int i = 0; i < preferred.size(); ++i) {
    ValidateRange(preferred[i].weight(), 1, 100, list_path.Index(i).Child("weight"), errors);
    ValidatePodTerm(preferred[i].pod_affinity_term(), list_path.Index(i).Child("podAffinityTerm"),
                    errors);
  }
}

void ValidateToleration(const v1::Toleration& toleration, const FieldPath& path,
                        FieldErrors& errors) {
  const std::string& op = toleration.operator_();
  const FieldPath op_path = path.Child("operator");
  if (!toleration.key().empty()) {
    ValidateText(toleration.key(), CheckLabelKey, path.Child("key"), errors);
  } else if (op != "Exists") {
    errors.Invalid(op_path, op, "give a key, or use Exists to tolerate every taint");
  }
  if (toleration.has_toleration_seconds() && toleration.effect() != kNoExecute) {
    errors.Invalid(path.Child("effect"), toleration.effect(),
                   "tolerationSeconds applies only to NoExecute");
  }
  if (op.empty() || op == "Equal") {
    ValidateText(toleration.value(), CheckLabelValue, op_path, errors);
  } else if (op != "Exists") {
    errors.NotSupported(op_path, op, {"Equal", "Exists"});
  } else if (!toleration.value().empty()) {
    errors.Invalid(op_path, op, "Exists takes no value; remove the value, or use Equal");
  }
  if (!toleration.effect().empty()) {
    ValidateChoice(toleration.effect(), {kNoSchedule, kPreferNoSchedule, kNoExecute},
                   path.Child("effect"), errors);
  }
}

void ValidateSpreadConstraint(const v1::TopologySpreadConstraint& constraint, const FieldPath& path,
                              FieldErrors& errors) {
  if (constraint.max_skew() < 1) {
    errors.Invalid(path.Child("maxSkew"), constraint.max_skew(), "must be at least 1");
  }
  ValidatePresent(constraint.topology_key(), path.Child("topologyKey"), errors);
  ValidateChoice(constraint.when_unsatisfiable(), {"DoNotSchedule", "ScheduleAnyway"},
                 path.Child("whenUnsatisfiable"), errors);
  if (constraint.has_min_domains()) {
    const FieldPath min_domains = path.Child("minDomains");
    if (constraint.min_domains() < 1) {
      errors.Invalid(min_domains, constraint.min_domains(), "must be at least 1");
    }
    if (constraint.when_unsatisfiable() != "DoNotSchedule") {
      errors.Invalid(min_domains, constraint.min_domains(), "it applies only with DoNotSchedule");
    }
  }
  if (constraint.has_node_affinity_policy()) {
    ValidateChoice(constraint.node_affinity_policy(), {"Honor", "Ignore"},
                   path.Child("nodeAffinityPolicy"), errors);
  }
  if (constraint.has_node_taints_policy()) {
    ValidateChoice(constraint.node_taints_policy(), {"Honor", "Ignore"},
                   path.Child("nodeTaintsPolicy"), errors);
  }
  ValidateSelectorAndKeys(constraint, path, errors);
}

void ValidateSpreadConstraints(const Repeated<v1::TopologySpreadConstraint>& constraints,
                               const FieldPath& list_path, FieldErrors& errors) {
  // How many constraints with each topologyKey and whenUnsatisfiable are yet to be validated.
  absl::flat_hash_map<std::pair<absl::string_view, absl::string_view>, int> remaining;
  for (const auto& constraint : constraints) {
    ++remaining[{constraint.topology_key(), constraint.when_unsatisfiable()}];
  }
  for (int i = 0; i < constraints.size(); ++i) {
    const v1::TopologySpreadConstraint& constraint = constraints[i];
    ValidateSpreadConstraint(constraint, list_path.Index(i), errors);
    // Like Kubernetes, report the earlier of two constraints that clash.
    int& later_alike = remaining[{constraint.topology_key(), constraint.when_unsatisfiable()}];
    --later_alike;
    if (later_alike > 0) {
      errors.Duplicate(
          list_path.Index(i).Child("{topologyKey, whenUnsatisfiable}"),
          absl::StrCat("{", constraint.topology_key(), ", ", constraint.when_unsatisfiable(), "}"));
    }
  }
}

}  // namespace

void ValidatePlacement(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  ValidateLabels(spec.node_selector(), path.Child("nodeSelector"), errors);
  if (spec.has_affinity()) {
    const FieldPath affinity = path.Child("affinity");
    ValidateNodeAffinity(spec.affinity().node_affinity(), affinity.Child("nodeAffinity"), errors);
    ValidatePodAffinity(spec.affinity().pod_affinity(), affinity.Child("podAffinity"), errors);
    ValidatePodAffinity(spec.affinity().pod_anti_affinity(), affinity.Child("podAntiAffinity"),
                        errors);
  }
  NameSet gate_names;
  const FieldPath gates = path.Child("schedulingGates");
  for (int i = 0; i < spec.scheduling_gates_size(); ++i) {
    ValidateText(spec.scheduling_gates(i).name(), CheckLabelKey, gates.Index(i), errors);
    ValidateUnique(spec.scheduling_gates(i).name(), gate_names, gates.Index(i), errors);
  }
  ValidateSpreadConstraints(spec.topology_spread_constraints(),
                            path.Child("topologySpreadConstraints"), errors);
  for (int i = 0; i < spec.tolerations_size(); ++i) {
    ValidateToleration(spec.tolerations(i), path.Child("tolerations").Index(i), errors);
  }
}

}  // namespace pinnace
