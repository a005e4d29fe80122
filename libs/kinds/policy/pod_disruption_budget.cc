#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/int_or_percent_validation.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/equality.h"
#include "libs/object/int_or_percent.h"
#include "libs/object/names.h"
#include "pinnace/v1/disruption_budget.pb.h"

namespace pinnace {
namespace {

using Budget = v1::PodDisruptionBudget;

constexpr size_t kMaxReasonBytes = 1024;
constexpr size_t kMaxConditionMessageBytes = size_t{32} << 10;

// Checks the reason of a condition, which must not be empty.
absl::string_view CheckConditionReason(absl::string_view text) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == ',' || c == ':';
  };
  const bool valid = absl::ascii_isalpha(text.front()) && absl::c_all_of(text, is_allowed) &&
                     text.back() != ',' && text.back() != ':';
  return valid ? "" : "must be one word that starts with a letter, such as \"SufficientPods\"";
}

void ValidateBudgetCondition(const v1::Condition& condition, const FieldPath& path,
                             FieldErrors& errors) {
  ValidateText(condition.type(), CheckLabelKey, path.Child("type"), errors);
  ValidateChoice(condition.status(), {"False", "True", "Unknown"}, path.Child("status"), errors);
  ValidateNotNegative(condition.observed_generation(), path.Child("observedGeneration"), errors);
  if (!condition.has_last_transition_time()) errors.Required(path.Child("lastTransitionTime"));
  ValidateRequiredText(condition.reason(), CheckConditionReason, path.Child("reason"), errors);
  if (condition.reason().size() > kMaxReasonBytes) {
    errors.TooLong(path.Child("reason"), kMaxReasonBytes);
  }
  if (condition.message().size() > kMaxConditionMessageBytes) {
    errors.TooLong(path.Child("message"), kMaxConditionMessageBytes);
  }
}

void ValidateBudgetConditions(const Repeated<v1::Condition>& conditions, const FieldPath& path,
                              FieldErrors& errors) {
  NameSet types;
  for (int i = 0; i < conditions.size(); ++i) {
    ValidateUnique(conditions[i].type(), types, path.Index(i).Child("type"), errors);
    ValidateBudgetCondition(conditions[i], path.Index(i), errors);
  }
  ValidateTransitionTimes(conditions, path, errors);
}

class PodDisruptionBudgetRules final : public TypedRules<Budget> {
  bool UpdateNeedsRevision() const override { return true; }

  void PrepareForCreate(Budget& budget) const override {
    budget.mutable_metadata()->set_generation(1);
    budget.clear_status();
  }

  bool SpecChanged(const Budget& budget, const Budget& old) const override {
    return !SemanticallyEqual(budget.spec(), old.spec());
  }

  void Validate(const Budget& budget, FieldErrors& errors) const override {
    ValidateMetadata(budget.metadata(), Scope::kNamespace, CheckPathSegment, errors,
                     FinalizerDomain::kOptional);
    const FieldPath path("spec");
    const v1::PodDisruptionBudgetSpec& spec = budget.spec();
    if (spec.has_min_available() && spec.has_max_unavailable()) {
      errors.Invalid(path, "give minAvailable or maxUnavailable, not both");
    }
    ValidateCountOrPercentUpTo100(spec.min_available(), path.Child("minAvailable"), errors);
    ValidateCountOrPercentUpTo100(spec.max_unavailable(), path.Child("maxUnavailable"), errors);
    ValidateLabelSelector(spec.selector(), path.Child("selector"), errors);
    if (spec.has_unhealthy_pod_eviction_policy()) {
      ValidateChoice(spec.unhealthy_pod_eviction_policy(), {"AlwaysAllow", "IfHealthyBudget"},
                     path.Child("unhealthyPodEvictionPolicy"), errors);
    }
  }

  void ValidateStatus(const Budget& budget, const Budget& /*old*/,
                      FieldErrors& errors) const override {
    const FieldPath path("status");
    const v1::PodDisruptionBudgetStatus& status = budget.status();
    ValidateNotNegative(status.disruptions_allowed(), path.Child("disruptionsAllowed"), errors);
    ValidateNotNegative(status.current_healthy(), path.Child("currentHealthy"), errors);
    ValidateNotNegative(status.desired_healthy(), path.Child("desiredHealthy"), errors);
    ValidateNotNegative(status.expected_pods(), path.Child("expectedPods"), errors);
    for (const auto* entry : SortedEntries(status.disrupted_pods())) {
      ValidateTime(entry->second, path.Child("disruptedPods").Key(entry->first), errors);
    }
    ValidateBudgetConditions(status.conditions(), path.Child("conditions"), errors);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {"Min Available", "How many of its pods must stay Ready."},
            {"Max Unavailable", "How many of its pods may be missing or unready."},
            {.name = "Allowed Disruptions",
             .description = "How many of its pods may be evicted now.",
             .integer = true},
            kAgeColumn};
  }

  std::vector<std::string> Cells(const Budget& budget, absl::Time now) const override {
    const v1::PodDisruptionBudgetSpec& spec = budget.spec();
    return {budget.metadata().name(),
            spec.has_min_available() ? ToString(spec.min_available()) : "N/A",
            spec.has_max_unavailable() ? ToString(spec.max_unavailable()) : "N/A",
            absl::StrCat(budget.status().disruptions_allowed()),
            AgeCell(budget.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServePodDisruptionBudget() {
  static const PodDisruptionBudgetRules rules;
  return {
      .kind = kinds::kPodDisruptionBudget,
      .rules = rules,
      .short_names = {"pdb"},
      .subresources = {StatusSubresource()},
  };
}

}  // namespace pinnace
