#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/core/workload.h"
#include "libs/object/names.h"
#include "libs/object/selector.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {
namespace {

// What ReplicationController and ReplicaSet share, which is all but the form of the selector.
template <typename M>
class ReplicaRules : public WorkloadRules<M> {
 protected:
  static void DefaultReplicas(M& object) {
    auto& spec = *object.mutable_spec();
    if (!spec.has_replicas()) spec.set_replicas(1);
    if (spec.has_template_()) DefaultPodSpec(*spec.mutable_template_()->mutable_spec());
  }

  static void ValidateReplicas(const M& object, FieldErrors& errors) {
    ValidateMetadata(object.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    ValidateNotNegative(object.spec().replicas(), FieldPath("spec.replicas"), errors);
    ValidateNotNegative(object.spec().min_ready_seconds(), FieldPath("spec.minReadySeconds"),
                        errors);
  }

 private:
  virtual std::string SelectorCell(const M& object) const = 0;

  void CheckStatus(const M& object, const M& /*old*/, FieldErrors& errors) const override {
    const FieldPath path("status");
    const auto& status = object.status();
    ValidateReplicaCounts(status, errors);
    ValidateStatusPart(status.fully_labeled_replicas(), "fullyLabeledReplicas", status.replicas(),
                       "replicas", errors);
    ValidateTransitionTimes(status.conditions(), path.Child("conditions"), errors);
  }

  std::vector<Column> Columns() const override {
    return WithTemplateColumns({
        kNameColumn,
        {.name = "Desired", .description = "How many pods it should have.", .integer = true},
        {.name = "Current", .description = "How many pods it has.", .integer = true},
        {.name = "Ready", .description = "How many of its pods are ready.", .integer = true},
        kAgeColumn,
    });
  }

  std::vector<std::string> Row(const M& object, absl::Time now) const override {
    return WithTemplateCells(
        {object.metadata().name(), absl::StrCat(object.spec().replicas()),
         absl::StrCat(object.status().replicas()), absl::StrCat(object.status().ready_replicas()),
         AgeCell(object.metadata().creation_timestamp(), now)},
        object.spec().template_().spec(), SelectorCell(object));
  }
};

class ReplicationControllerKindRules final : public ReplicaRules<v1::ReplicationController> {
  void Default(v1::ReplicationController& controller) const override {
    DefaultReplicas(controller);
    const StringMap& labels = controller.spec().template_().metadata().labels();
    if (controller.spec().selector().empty()) {
      *controller.mutable_spec()->mutable_selector() = labels;
    }
    if (controller.metadata().labels().empty()) {
      *controller.mutable_metadata()->mutable_labels() = labels;
    }
  }

  void Check(const v1::ReplicationController& controller, FieldErrors& errors) const override {
    ValidateReplicas(controller, errors);
    const v1::ReplicationControllerSpec& spec = controller.spec();
    if (spec.selector().empty()) {
      errors.Required(FieldPath("spec.selector"), "give a selector, or give the template labels");
    }
    if (!spec.has_template_()) {
      errors.Required(FieldPath("spec.template"));
      return;
    }
    ValidateSelects(Selector::FromEqualities(spec.selector()), spec.template_(), errors);
    ValidateLastingTemplate(spec.template_(), errors);
  }

  void CheckUpdate(const v1::ReplicationController& controller,
                   const v1::ReplicationController& old, FieldErrors& errors) const override {
    ValidateMetadataUpdate(controller.metadata(), old.metadata(), errors);
  }

  std::string SelectorCell(const v1::ReplicationController& controller) const override {
    return Selector::FromEqualities(controller.spec().selector()).ToString();
  }
};

class ReplicaSetKindRules final : public ReplicaRules<v1::ReplicaSet> {
  void Default(v1::ReplicaSet& set) const override {
    set.mutable_spec()->mutable_template_();
    DefaultReplicas(set);
    // Its feature gate is off in Kubernetes 1.34.
    if (set.status().has_terminating_replicas()) set.mutable_status()->clear_terminating_replicas();
  }

  void Check(const v1::ReplicaSet& set, FieldErrors& errors) const override {
    ValidateReplicas(set, errors);
    ValidateSelectorAndTemplate(SelectorIn(set.spec()), set.spec().template_(), errors);
  }

  void CheckUpdate(const v1::ReplicaSet& set, const v1::ReplicaSet& old,
                   FieldErrors& errors) const override {
    ValidateMetadataUpdate(set.metadata(), old.metadata(), errors);
    ValidateSameSelector(set, old, errors);
  }

  std::string SelectorCell(const v1::ReplicaSet& set) const override {
    return SelectorText(set.spec().selector());
  }
};

}  // namespace

KindVersion ServeReplicationController() {
  static const ReplicationControllerKindRules rules;
  return {
      .kind = kinds::kReplicationController,
      .rules = rules,
      .short_names = {"rc"},
      .categories = {"all"},
      .selectable_fields = {{"status.replicas",
                             {kStatusField, v1::ReplicationControllerStatus::kReplicasFieldNumber},
                             SelectableField::Type::kInteger}},
      .subresources = {ScaleSubresource(), StatusSubresource()},
  };
}

KindVersion ServeReplicaSet() {
  static const ReplicaSetKindRules rules;
  return {
      .kind = kinds::kReplicaSet,
      .rules = rules,
      .short_names = {"rs"},
      .categories = {"all"},
      .selectable_fields = {{"status.replicas",
                             {kStatusField, v1::ReplicaSetStatus::kReplicasFieldNumber},
                             SelectableField::Type::kInteger}},
      .subresources = {ScaleSubresource(), StatusSubresource()},
  };
}

}  // namespace pinnace
