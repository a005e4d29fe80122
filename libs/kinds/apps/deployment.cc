#include <optional>
#include <string>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/int_or_percent_validation.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/core/workload_rules.h"
#include "libs/object/int_or_percent.h"
#include "libs/object/names.h"
#include "libs/views/deployments.h"
#include "pinnace/v1/deployment.pb.h"

namespace pinnace {
namespace {

constexpr int kDefaultProgressDeadlineSeconds = 600;

void ValidateDeploymentStrategy(const v1::DeploymentStrategy& strategy, FieldErrors& errors) {
  const FieldPath path("spec.strategy");
  const FieldPath rolling = path.Child("rollingUpdate");
  if (!ValidateChoice(strategy.type(), {"Recreate", "RollingUpdate"}, path, errors)) return;
  if (strategy.type() == "Recreate") {
    if (strategy.has_rolling_update()) {
      errors.Forbidden(rolling, "is not for the type Recreate; set it to null");
    }
    return;
  }
  const v1::RollingUpdateDeployment& bounds = strategy.rolling_update();
  ValidateCountOrPercentUpTo100(bounds.max_unavailable(), rolling.Child("maxUnavailable"), errors);
  ValidateCountOrPercent(bounds.max_surge(), rolling.Child("maxSurge"), errors);
  if (IsZero(bounds.max_unavailable()) && IsZero(bounds.max_surge())) {
    errors.Invalid(rolling.Child("maxUnavailable"), ToString(bounds.max_unavailable()),
                   "cannot be 0 when maxSurge is, or no pod could ever be replaced");
  }
}

void ValidateRollbackTo(const v1::ObjectMeta& metadata, FieldErrors& errors) {
  const std::optional<absl::string_view> annotation =
      Labels(metadata.annotations()).Find(kRollbackToAnnotation);
  int64_t revision = 0;
  if (annotation && absl::SimpleAtoi(*annotation, &revision)) {
    ValidateNotNegative(revision, FieldPath("spec.rollback.version"), errors);
  }
}

class DeploymentRules final : public WorkloadRules<v1::Deployment> {
  void SetDefaults(v1::Deployment& deployment) const override {
    v1::DeploymentSpec& spec = *deployment.mutable_spec();
    if (!spec.has_replicas()) spec.set_replicas(1);
    if (!spec.has_revision_history_limit()) {
      spec.set_revision_history_limit(kDefaultRevisionHistoryLimit);
    }
    if (!spec.has_progress_deadline_seconds()) {
      spec.set_progress_deadline_seconds(kDefaultProgressDeadlineSeconds);
    }
    if (spec.strategy().type().empty()) spec.mutable_strategy()->set_type("RollingUpdate");
    if (spec.strategy().type() == "RollingUpdate") {
      v1::RollingUpdateDeployment& bounds = *spec.mutable_strategy()->mutable_rolling_update();
      v1::IntOrString quarter;
      quarter.set_type(kIntOrStringText);
      quarter.set_str_val("25%");
      if (!bounds.has_max_unavailable()) *bounds.mutable_max_unavailable() = quarter;
      if (!bounds.has_max_surge()) *bounds.mutable_max_surge() = quarter;
    }
    DefaultPodSpec(*spec.mutable_template_()->mutable_spec());
    // The feature gate of status.terminatingReplicas is off in Kubernetes 1.34.
    if (deployment.has_status()) deployment.mutable_status()->clear_terminating_replicas();
  }

  // A change of annotations raises the generation too, as they are copied to the Deployment's
  // ReplicaSets.
  bool SpecChanged(const v1::Deployment& deployment, const v1::Deployment& old) const override {
    return WorkloadRules::SpecChanged(deployment, old) ||
           Labels(deployment.metadata().annotations()) != Labels(old.metadata().annotations());
  }

  void Validate(const v1::Deployment& deployment, FieldErrors& errors) const override {
    ValidateMetadata(deployment.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    const FieldPath path("spec");
    const v1::DeploymentSpec& spec = deployment.spec();
    ValidateNotNegative(spec.replicas(), path.Child("replicas"), errors);
    ValidateSelectorAndTemplate(SelectorIn(spec), spec.template_(), errors);
    ValidateDeploymentStrategy(spec.strategy(), errors);
    ValidateRollbackTo(deployment.metadata(), errors);
    ValidateNotNegative(spec.min_ready_seconds(), path.Child("minReadySeconds"), errors);
    ValidateNotNegative(spec.revision_history_limit(), path.Child("revisionHistoryLimit"), errors);
    if (spec.progress_deadline_seconds() < 0 ||
        spec.progress_deadline_seconds() <= spec.min_ready_seconds()) {
      errors.Invalid(path.Child("progressDeadlineSeconds"), spec.progress_deadline_seconds(),
                     "must be more than minReadySeconds");
    }
  }

  void ValidateUpdate(const v1::Deployment& deployment, const v1::Deployment& old,
                      FieldErrors& errors) const override {
    ValidateSameSelector(deployment, old, errors);
  }

  void ValidateStatus(const v1::Deployment& deployment, const v1::Deployment& old,
                      FieldErrors& errors) const override {
    const FieldPath path("status");
    const v1::DeploymentStatus& status = deployment.status();
    ValidateReplicaCounts(status, errors);
    ValidateCollisionCount(status, old.status(), errors);
    ValidateNotNegative(status.unavailable_replicas(), path.Child("unavailableReplicas"), errors);
    ValidateStatusPart(status.updated_replicas(), "updatedReplicas", status.replicas(), "replicas",
                       errors);
    ValidateTransitionTimes(status.conditions(), path.Child("conditions"), errors);
    for (int i = 0; i < status.conditions_size(); ++i) {
      ValidateTime(status.conditions(i).last_update_time(),
                   path.Child("conditions").Index(i).Child("lastUpdateTime"), errors);
    }
  }

  std::vector<Column> Columns() const override {
    return WithTemplateColumns({kNameColumn,
                                {"Ready", "How many of the pods that it wants are ready."},
                                {.name = "Up-to-date",
                                 .description = "How many pods are of its template.",
                                 .integer = true},
                                {.name = "Available",
                                 .description = "How many have been ready long enough.",
                                 .integer = true},
                                kAgeColumn});
  }

  std::vector<std::string> Cells(const v1::Deployment& deployment, absl::Time now) const override {
    const v1::DeploymentStatus& status = deployment.status();
    return WithTemplateCells(
        {deployment.metadata().name(),
         absl::StrCat(status.ready_replicas(), "/", deployment.spec().replicas()),
         absl::StrCat(status.updated_replicas()), absl::StrCat(status.available_replicas()),
         AgeCell(deployment.metadata().creation_timestamp(), now)},
        deployment.spec().template_().spec(), SelectorText(deployment.spec().selector()));
  }
};

}  // namespace

KindVersion ServeDeployment() {
  static const DeploymentRules rules;
  return {
      .kind = kinds::kDeployment,
      .rules = rules,
      .short_names = {"deploy"},
      .categories = {"all"},
      .subresources = {ScaleSubresource(), StatusSubresource()},
      .status_reset_metadata = {"labels"},
  };
}

}  // namespace pinnace
