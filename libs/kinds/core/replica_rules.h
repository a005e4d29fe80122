#pragma once

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/kinds/core/workload_rules.h"
#include "libs/object/names.h"

namespace pinnace {

// The rules that ReplicationController and ReplicaSet share, which are all but those of the
// selector.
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

  void ValidateStatus(const M& object, const M& /*old*/, FieldErrors& errors) const override {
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

  std::vector<std::string> Cells(const M& object, absl::Time now) const override {
    return WithTemplateCells(
        {object.metadata().name(), absl::StrCat(object.spec().replicas()),
         absl::StrCat(object.status().replicas()), absl::StrCat(object.status().ready_replicas()),
         AgeCell(object.metadata().creation_timestamp(), now)},
        object.spec().template_().spec(), SelectorCell(object));
  }
};

}  // namespace pinnace
