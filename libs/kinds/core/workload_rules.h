#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/pod_defaults.h"
#include "libs/kinds/core/pod_preparation.h"
#include "libs/kinds/core/pod_warnings.h"
#include "libs/object/equality.h"
#include "libs/object/selector.h"
#include "pinnace/v1/pod.pb.h"

// The rules that workloads of every API group share. A workload makes pods from a template. These
// rules are in the core group's folder because they build on the pod's, and ReplicationController
// uses them.
namespace pinnace {

inline constexpr int kDefaultRevisionHistoryLimit = 10;

// Validates that a workload's selector matches the labels of its template.
void ValidateSelectorMatches(const Selector& selector, const v1::PodTemplateSpec& pod_template,
                             FieldErrors& errors);
// Validates spec.template of a workload whose pods are meant to run until they are deleted.
void ValidateLongRunningTemplate(const v1::PodTemplateSpec& pod_template, FieldErrors& errors);
// Validates spec.selector, which is null if it was left out, and the template of long-running pods
// that it must match.
void ValidateSelectorAndTemplate(const v1::LabelSelector* selector,
                                 const v1::PodTemplateSpec& pod_template, FieldErrors& errors);

// Returns spec.selector, or null if it was left out.
template <typename Spec>
const v1::LabelSelector* SelectorIn(const Spec& spec) {
  return spec.has_selector() ? &spec.selector() : nullptr;
}

// Validates a count in a status that cannot exceed another. `field` and `whole_field` are the names
// of the two counts.
void ValidateStatusPart(int32_t part, absl::string_view field, int32_t whole,
                        absl::string_view whole_field, FieldErrors& errors);

// Validates the counts that are in the status of every kind with replicas.
template <typename Status>
void ValidateReplicaCounts(const Status& status, FieldErrors& errors) {
  ValidateNotNegative(status.replicas(), FieldPath("status.replicas"), errors);
  ValidateNotNegative(status.observed_generation(), FieldPath("status.observedGeneration"), errors);
  ValidateStatusPart(status.ready_replicas(), "readyReplicas", status.replicas(), "replicas",
                     errors);
  // availableReplicas may not exceed the lower of readyReplicas and replicas.
  if (status.ready_replicas() <= status.replicas()) {
    ValidateStatusPart(status.available_replicas(), "availableReplicas", status.ready_replicas(),
                       "readyReplicas", errors);
  } else {
    ValidateStatusPart(status.available_replicas(), "availableReplicas", status.replicas(),
                       "replicas", errors);
  }
}

// Validates that status.collisionCount does not fall. A lower count would give a template a name
// that has already been found to be taken.
template <typename Status>
void ValidateCollisionCount(const Status& status, const Status& old, FieldErrors& errors) {
  const FieldPath path("status.collisionCount");
  if (!ValidateNotNegative(status.collision_count(), path, errors)) return;
  const bool removed = old.has_collision_count() && !status.has_collision_count();
  if (removed || status.collision_count() < old.collision_count()) {
    errors.Invalid(path, status.collision_count(), "cannot be lowered or removed");
  }
}

// These functions append the wide columns Containers and Images, and their cells.
std::vector<Column> WithContainerColumns(std::vector<Column> columns);
std::vector<std::string> WithContainerCells(std::vector<std::string> cells, const v1::PodSpec& pod);

// These functions append the wide columns Containers, Images and Selector, and their cells.
std::vector<Column> WithTemplateColumns(std::vector<Column> columns);
std::vector<std::string> WithTemplateCells(std::vector<std::string> cells, const v1::PodSpec& pod,
                                           absl::string_view selector);

// Spells a selector as `kubectl get -l` takes it, or returns "<error>" if it is not valid.
std::string SelectorText(const v1::LabelSelector& selector);

// The base of a workload's rules. A kind that overrides one of these steps usually calls it too.
template <typename M>
class WorkloadRules : public TypedRules<M> {
 protected:
  void PrepareForCreate(M& object) const override {
    object.mutable_metadata()->set_generation(1);
    object.clear_status();
    DropDisabledTemplateFields(object);
  }
  void PrepareForUpdate(M& object, const M& /*old*/) const override {
    DropDisabledTemplateFields(object);
  }

  bool SpecChanged(const M& object, const M& old) const override {
    return !SemanticallyEqual(object.spec(), old.spec());
  }

  void Warn(const M& object, std::vector<std::string>& warnings) const override {
    WarnIfNameIsNotDnsLabel(object.metadata(), warnings);
    WarnOfPodTemplate(object.spec().template_(), FieldPath("spec.template"), warnings);
  }

  static void ValidateSameSelector(const M& object, const M& old, FieldErrors& errors) {
    ValidateUnchanged(SemanticallyEqual(object.spec().selector(), old.spec().selector()),
                      FieldPath("spec.selector"), errors);
  }

 private:
  static void DropDisabledTemplateFields(M& object) {
    if (!object.spec().has_template_()) return;
    DropDisabledFields(*object.mutable_spec()->mutable_template_()->mutable_spec());
  }
};

}  // namespace pinnace
