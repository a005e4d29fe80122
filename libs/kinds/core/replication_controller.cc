#include <string>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/core/replica_rules.h"
#include "libs/object/selector.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {
namespace {

class ReplicationControllerRules final : public ReplicaRules<v1::ReplicationController> {
  void SetDefaults(v1::ReplicationController& controller) const override {
    DefaultReplicas(controller);
    const StringMap& labels = controller.spec().template_().metadata().labels();
    if (controller.spec().selector().empty()) {
      *controller.mutable_spec()->mutable_selector() = labels;
    }
    if (controller.metadata().labels().empty()) {
      *controller.mutable_metadata()->mutable_labels() = labels;
    }
  }

  void Validate(const v1::ReplicationController& controller, FieldErrors& errors) const override {
    ValidateReplicas(controller, errors);
    const v1::ReplicationControllerSpec& spec = controller.spec();
    if (spec.selector().empty()) {
      errors.Required(FieldPath("spec.selector"), "give a selector, or give the template labels");
    }
    if (!spec.has_template_()) {
      errors.Required(FieldPath("spec.template"));
      return;
    }
    ValidateSelectorMatches(Selector::FromEqualities(spec.selector()), spec.template_(), errors);
    ValidateLongRunningTemplate(spec.template_(), errors);
  }

  std::string SelectorCell(const v1::ReplicationController& controller) const override {
    return Selector::FromEqualities(controller.spec().selector()).ToString();
  }
};

}  // namespace

KindVersion ServeReplicationController() {
  static const ReplicationControllerRules rules;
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

}  // namespace pinnace
