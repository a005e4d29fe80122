#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/core/claim_spec.h"
#include "libs/kinds/core/persistent_volume_claim.h"
#include "libs/kinds/core/pod_warnings.h"
#include "libs/kinds/core/workload_rules.h"
#include "libs/object/equality.h"
#include "libs/object/names.h"
#include "pinnace/v1/stateful_set.pb.h"

namespace pinnace {
namespace {

// Returns the template to validate in place of the set's own. Like the pods that the set makes, it
// has a volume for each claim template, and does not keep the template's hostname or subdomain.
v1::PodTemplateSpec TemplateWithClaims(const v1::StatefulSetSpec& spec) {
  v1::PodTemplateSpec pod = spec.template_();
  pod.mutable_spec()->clear_hostname();
  pod.mutable_spec()->clear_subdomain();
  pod.mutable_spec()->clear_volumes();
  NameSet claimed;
  for (const v1::PersistentVolumeClaim& claim : spec.volume_claim_templates()) {
    if (!claimed.insert(claim.metadata().name()).second) continue;
    v1::Volume& volume = *pod.mutable_spec()->add_volumes();
    volume.set_name(claim.metadata().name());
    volume.mutable_volume_source()->mutable_persistent_volume_claim()->set_claim_name(
        volume.name());
  }
  for (const v1::Volume& volume : spec.template_().spec().volumes()) {
    if (!claimed.contains(volume.name())) *pod.mutable_spec()->add_volumes() = volume;
  }
  return pod;
}

void ValidateStatefulStrategy(const v1::StatefulSetUpdateStrategy& strategy, FieldErrors& errors) {
  const FieldPath path("spec.updateStrategy");
  if (strategy.type() == "RollingUpdate") {
    ValidateNotNegative(strategy.rolling_update().partition(),
                        path.Child("rollingUpdate.partition"), errors);
  } else if (strategy.type() != "OnDelete") {
    errors.Invalid(path, strategy.type(), "the type must be RollingUpdate or OnDelete");
  } else if (strategy.has_rolling_update()) {
    errors.Invalid(path.Child("rollingUpdate"), "is only for the type RollingUpdate; remove it");
  }
}

// Validates the claim templates and the service name. They cannot change, so they are validated
// only on creation, and a rule that is added later never locks an existing set.
void ValidateImmutableFields(const v1::StatefulSetSpec& spec, FieldErrors& errors) {
  const FieldPath templates("spec.volumeClaimTemplates");
  for (int i = 0; i < spec.volume_claim_templates_size(); ++i) {
    const v1::PersistentVolumeClaim& claim = spec.volume_claim_templates(i);
    ValidateClaimSpec(claim.spec(), templates.Index(i).Child("spec"), errors);
    ValidateMetadataTimes(claim.metadata(), templates.Index(i).Child("metadata"), errors);
  }
  if (!spec.service_name().empty()) {
    ValidateText(spec.service_name(), CheckDnsLabel, FieldPath("spec.serviceName"), errors);
  }
}

class StatefulSetRules final : public WorkloadRules<v1::StatefulSet> {
  void SetDefaults(v1::StatefulSet& set) const override {
    v1::StatefulSetSpec& spec = *set.mutable_spec();
    if (!spec.has_replicas()) spec.set_replicas(1);
    if (!spec.has_revision_history_limit()) {
      spec.set_revision_history_limit(kDefaultRevisionHistoryLimit);
    }
    if (spec.pod_management_policy().empty()) spec.set_pod_management_policy("OrderedReady");
    v1::StatefulSetUpdateStrategy& strategy = *spec.mutable_update_strategy();
    if (strategy.type().empty()) {
      strategy.set_type("RollingUpdate");
      strategy.mutable_rolling_update();
    }
    if (strategy.has_rolling_update()) {
      auto& rolling = *strategy.mutable_rolling_update();
      // The feature gate of maxUnavailable is off in Kubernetes 1.34.
      rolling.clear_max_unavailable();
      if (strategy.type() == "RollingUpdate" && !rolling.has_partition()) rolling.set_partition(0);
    }
    auto& retention = *spec.mutable_persistent_volume_claim_retention_policy();
    if (retention.when_deleted().empty()) retention.set_when_deleted("Retain");
    if (retention.when_scaled().empty()) retention.set_when_scaled("Retain");
    for (v1::PersistentVolumeClaim& claim : *spec.mutable_volume_claim_templates()) {
      DefaultPersistentVolumeClaim(claim);
    }
    DefaultPodSpec(*spec.mutable_template_()->mutable_spec());
  }

  void Validate(const v1::StatefulSet& set, FieldErrors& errors) const override {
    ValidateMetadata(set.metadata(), Scope::kNamespace, CheckDnsLabel, errors);
    const FieldPath path("spec");
    const v1::StatefulSetSpec& spec = set.spec();
    if (!IsOneOf(spec.pod_management_policy(), {"OrderedReady", "Parallel"})) {
      errors.Invalid(path.Child("podManagementPolicy"), spec.pod_management_policy(),
                     "must be OrderedReady or Parallel");
    }
    ValidateStatefulStrategy(spec.update_strategy(), errors);
    const FieldPath retention = path.Child("persistentVolumeClaimRetentionPolicy");
    const auto& policy = spec.persistent_volume_claim_retention_policy();
    ValidateChoice(policy.when_deleted(), {"Retain", "Delete"}, retention.Child("whenDeleted"),
                   errors);
    ValidateChoice(policy.when_scaled(), {"Retain", "Delete"}, retention.Child("whenScaled"),
                   errors);
    if (IsBeingCreated(set.metadata())) ValidateImmutableFields(spec, errors);
    ValidateNotNegative(spec.replicas(), path.Child("replicas"), errors);
    ValidateNotNegative(spec.min_ready_seconds(), path.Child("minReadySeconds"), errors);
    ValidateNotNegative(spec.ordinals().start(), path.Child("ordinals.start"), errors);
    ValidateSelectorAndTemplate(SelectorIn(spec), TemplateWithClaims(spec), errors);
  }

  void ValidateUpdate(const v1::StatefulSet& set, const v1::StatefulSet& old,
                      FieldErrors& errors) const override {
    const auto immutable_part = [](const v1::StatefulSetSpec& spec) {
      v1::StatefulSetSpec part;
      *part.mutable_selector() = spec.selector();
      *part.mutable_volume_claim_templates() = spec.volume_claim_templates();
      part.set_service_name(spec.service_name());
      part.set_pod_management_policy(spec.pod_management_policy());
      return part;
    };
    if (SemanticallyEqual(immutable_part(set.spec()), immutable_part(old.spec()))) return;
    errors.Forbidden(
        FieldPath("spec"),
        "selector, volumeClaimTemplates, serviceName and podManagementPolicy cannot be "
        "changed; delete the set with --cascade=orphan, and create it anew");
  }

  void ValidateStatus(const v1::StatefulSet& set, const v1::StatefulSet& old,
                      FieldErrors& errors) const override {
    const v1::StatefulSetStatus& status = set.status();
    ValidateReplicaCounts(status, errors);
    ValidateCollisionCount(status, old.status(), errors);
    ValidateStatusPart(status.current_replicas(), "currentReplicas", status.replicas(), "replicas",
                       errors);
    ValidateStatusPart(status.updated_replicas(), "updatedReplicas", status.replicas(), "replicas",
                       errors);
    ValidateTransitionTimes(status.conditions(), FieldPath("status.conditions"), errors);
  }

  void Warn(const v1::StatefulSet& set, std::vector<std::string>& warnings) const override {
    WorkloadRules::Warn(set, warnings);
    const FieldPath templates("spec.volumeClaimTemplates");
    for (int i = 0; i < set.spec().volume_claim_templates_size(); ++i) {
      WarnOfClaimSpec(set.spec().volume_claim_templates(i).spec(), templates.Index(i), warnings);
    }
    if (set.spec().revision_history_limit() < 0) {
      warnings.emplace_back("spec.revisionHistoryLimit: a negative limit keeps every revision");
    }
  }

  // Unlike the other workloads, a StatefulSet has no column for its selector.
  std::vector<Column> Columns() const override {
    return WithContainerColumns(
        {kNameColumn, {"Ready", "How many of the pods that it wants are ready."}, kAgeColumn});
  }

  std::vector<std::string> Cells(const v1::StatefulSet& set, absl::Time now) const override {
    return WithContainerCells(
        {set.metadata().name(),
         absl::StrCat(set.status().ready_replicas(), "/", set.spec().replicas()),
         AgeCell(set.metadata().creation_timestamp(), now)},
        set.spec().template_().spec());
  }
};

}  // namespace

KindVersion ServeStatefulSet() {
  static const StatefulSetRules rules;
  return {
      .kind = kinds::kStatefulSet,
      .rules = rules,
      .short_names = {"sts"},
      .categories = {"all"},
      .subresources = {ScaleSubresource(), StatusSubresource()},
  };
}

}  // namespace pinnace
