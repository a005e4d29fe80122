#include <string>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/core/replica_rules.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {
namespace {

class ReplicaSetRules final : public ReplicaRules<v1::ReplicaSet> {
  void SetDefaults(v1::ReplicaSet& set) const override {
    set.mutable_spec()->mutable_template_();  // A missing template counts as an empty one.
    DefaultReplicas(set);
    // The feature gate of status.terminatingReplicas is off in Kubernetes 1.34.
    if (set.status().has_terminating_replicas()) set.mutable_status()->clear_terminating_replicas();
  }

  void Validate(const v1::ReplicaSet& set, FieldErrors& errors) const override {
    ValidateReplicas(set, errors);
    ValidateSelectorAndTemplate(SelectorIn(set.spec()), set.spec().template_(), errors);
  }

  void ValidateUpdate(const v1::ReplicaSet& set, const v1::ReplicaSet& old,
                      FieldErrors& errors) const override {
    ValidateSameSelector(set, old, errors);
  }

  std::string SelectorCell(const v1::ReplicaSet& set) const override {
    return SelectorText(set.spec().selector());
  }
};

}  // namespace

KindVersion ServeReplicaSet() {
  static const ReplicaSetRules rules;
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
