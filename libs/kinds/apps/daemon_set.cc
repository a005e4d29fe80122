#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/int_or_percent_validation.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/core/workload_rules.h"
#include "libs/object/equality.h"
#include "libs/object/int_or_percent.h"
#include "libs/object/names.h"
#include "libs/views/daemon_sets.h"
#include "pinnace/v1/daemon_set.pb.h"

namespace pinnace {
namespace {

// Returns the number in the template-generation annotation, or 1 if there is none. The result is at
// least 1, and can be raised without overflow.
int64_t TemplateGenerationOf(const v1::DaemonSet& set) {
  const StringMap& annotations = set.metadata().annotations();
  const auto found = annotations.find(kTemplateGenerationAnnotation);
  int64_t generation = 0;
  if (found == annotations.end() || !absl::SimpleAtoi(found->second, &generation)) return 1;
  return std::clamp<int64_t>(generation, 1, INT64_MAX - 1);
}

void SetTemplateGeneration(v1::DaemonSet& set, int64_t generation) {
  (*set.mutable_metadata()->mutable_annotations())[kTemplateGenerationAnnotation] =
      absl::StrCat(generation);
}

void ValidateDaemonStrategy(const v1::DaemonSetUpdateStrategy& strategy, FieldErrors& errors) {
  const FieldPath path("spec.updateStrategy");
  ValidateChoice(strategy.type(), {"RollingUpdate", "OnDelete"}, path, errors);
  if (strategy.type() != "RollingUpdate") return;
  const FieldPath rolling = path.Child("rollingUpdate");
  const v1::RollingUpdateDaemonSet& bounds = strategy.rolling_update();
  ValidateCountOrPercentUpTo100(bounds.max_unavailable(), rolling.Child("maxUnavailable"), errors);
  ValidateCountOrPercentUpTo100(bounds.max_surge(), rolling.Child("maxSurge"), errors);
  // Exactly one of the two bounds must be above zero.
  const bool allows_unavailable = !IsZero(bounds.max_unavailable());
  const bool allows_surge = !IsZero(bounds.max_surge());
  if (!allows_unavailable && !allows_surge) {
    errors.Required(rolling.Child("maxUnavailable"), "it cannot be 0 when maxSurge is");
  } else if (allows_unavailable && allows_surge) {
    errors.Invalid(rolling.Child("maxSurge"), ToString(bounds.max_surge()),
                   "needs maxUnavailable: 0, which defaults to 1");
  }
}

class DaemonSetRules final : public WorkloadRules<v1::DaemonSet> {
  void SetDefaults(v1::DaemonSet& set) const override {
    v1::DaemonSetSpec& spec = *set.mutable_spec();
    if (!spec.has_revision_history_limit()) {
      spec.set_revision_history_limit(kDefaultRevisionHistoryLimit);
    }
    if (spec.update_strategy().type().empty()) {
      spec.mutable_update_strategy()->set_type("RollingUpdate");
    }
    if (spec.update_strategy().type() == "RollingUpdate") {
      v1::RollingUpdateDaemonSet& bounds =
          *spec.mutable_update_strategy()->mutable_rolling_update();
      if (!bounds.has_max_unavailable()) bounds.mutable_max_unavailable()->set_int_val(1);
    }
    if (spec.update_strategy().has_rolling_update()) {
      // Both bounds are shown, as 0 if they were left out.
      spec.mutable_update_strategy()->mutable_rolling_update()->mutable_max_unavailable();
      spec.mutable_update_strategy()->mutable_rolling_update()->mutable_max_surge();
    }
    // A writer that leaves the annotation out has written 0, and so owns it in managedFields.
    set.mutable_metadata()->mutable_annotations()->insert({kTemplateGenerationAnnotation, "0"});
    DefaultPodSpec(*spec.mutable_template_()->mutable_spec());
  }

  void PrepareForCreate(v1::DaemonSet& set) const override {
    WorkloadRules::PrepareForCreate(set);
    SetTemplateGeneration(set, TemplateGenerationOf(set));
  }

  void PrepareForUpdate(v1::DaemonSet& set, const v1::DaemonSet& old) const override {
    WorkloadRules::PrepareForUpdate(set, old);
    const bool same_template = SemanticallyEqual(set.spec().template_(), old.spec().template_());
    SetTemplateGeneration(set, TemplateGenerationOf(old) + (same_template ? 0 : 1));
  }

  void Validate(const v1::DaemonSet& set, FieldErrors& errors) const override {
    ValidateMetadata(set.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    const FieldPath path("spec");
    const v1::DaemonSetSpec& spec = set.spec();
    // If a DaemonSet has no selector, Kubernetes reports the template's labels and not the
    // selector.
    if (spec.has_selector()) {
      ValidateSelectorAndTemplate(&spec.selector(), spec.template_(), errors);
    } else {
      errors.Invalid(path.Child("template.metadata.labels"),
                     "repeat them under spec.selector.matchLabels");
      ValidateLongRunningTemplate(spec.template_(), errors);
    }
    ValidateDaemonStrategy(spec.update_strategy(), errors);
    ValidateNotNegative(spec.min_ready_seconds(), path.Child("minReadySeconds"), errors);
    ValidateNotNegative(spec.revision_history_limit(), path.Child("revisionHistoryLimit"), errors);
  }

  void ValidateUpdate(const v1::DaemonSet& set, const v1::DaemonSet& old,
                      FieldErrors& errors) const override {
    ValidateSameSelector(set, old, errors);
  }

  void ValidateStatus(const v1::DaemonSet& set, const v1::DaemonSet& old,
                      FieldErrors& errors) const override {
    const FieldPath path("status");
    const v1::DaemonSetStatus& status = set.status();
    for (const auto& [field, count] :
         {std::pair("currentNumberScheduled", status.current_number_scheduled()),
          {"numberMisscheduled", status.number_misscheduled()},
          {"desiredNumberScheduled", status.desired_number_scheduled()},
          {"numberReady", status.number_ready()},
          {"updatedNumberScheduled", status.updated_number_scheduled()},
          {"numberAvailable", status.number_available()},
          {"numberUnavailable", status.number_unavailable()}}) {
      ValidateNotNegative(count, path.Child(field), errors);
    }
    ValidateNotNegative(status.observed_generation(), path.Child("observedGeneration"), errors);
    ValidateCollisionCount(status, old.status(), errors);
    ValidateTransitionTimes(status.conditions(), path.Child("conditions"), errors);
  }

  // A DaemonSet's name is not part of its pods' host names, so only its template gets warnings.
  void Warn(const v1::DaemonSet& set, std::vector<std::string>& warnings) const override {
    WarnOfPodTemplate(set.spec().template_(), FieldPath("spec.template"), warnings);
  }

  std::vector<Column> Columns() const override {
    return WithTemplateColumns(
        {kNameColumn,
         {.name = "Desired", .description = "How many nodes should have a pod.", .integer = true},
         {.name = "Current", .description = "How many of them have one.", .integer = true},
         {.name = "Ready", .description = "On how many it is ready.", .integer = true},
         {.name = "Up-to-date",
          .description = "On how many it is of the template.",
          .integer = true},
         {.name = "Available",
          .description = "On how many it has been ready long enough.",
          .integer = true},
         {"Node Selector", "The labels that a node must have."},
         kAgeColumn});
  }

  std::vector<std::string> Cells(const v1::DaemonSet& set, absl::Time now) const override {
    const v1::DaemonSetStatus& status = set.status();
    const v1::PodSpec& pod = set.spec().template_().spec();
    return WithTemplateCells(
        {set.metadata().name(), absl::StrCat(status.desired_number_scheduled()),
         absl::StrCat(status.current_number_scheduled()), absl::StrCat(status.number_ready()),
         absl::StrCat(status.updated_number_scheduled()), absl::StrCat(status.number_available()),
         CellOr(Selector::FromEqualities(pod.node_selector()).ToString(), kNoneCell),
         AgeCell(set.metadata().creation_timestamp(), now)},
        pod, SelectorText(set.spec().selector()));
  }
};

}  // namespace

KindVersion ServeDaemonSet() {
  static const DaemonSetRules rules;
  return {
      .kind = kinds::kDaemonSet,
      .rules = rules,
      .short_names = {"ds"},
      .categories = {"all"},
      .subresources = {StatusSubresource()},
  };
}

}  // namespace pinnace
