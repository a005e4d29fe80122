#pragma once

#include <string>
#include <vector>

#include "libs/kinds/common/cells.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/pod_defaults.h"
#include "libs/kinds/core/pod_warnings.h"
#include "libs/object/equality.h"
#include "libs/object/selector.h"
#include "pinnace/v1/pod.pb.h"

// What the kinds that make pods from a template have in common.
namespace pinnace {

void ValidateSelects(const Selector& selector, const v1::PodTemplateSpec& pod_template,
                     FieldErrors& errors);
// The template of pods that are meant to run until they are deleted.
void ValidateLastingTemplate(const v1::PodTemplateSpec& pod_template, FieldErrors& errors);
// spec.selector, which is null if it was left out, and such a template.
void ValidateSelectorAndTemplate(const v1::LabelSelector* selector,
                                 const v1::PodTemplateSpec& pod_template, FieldErrors& errors);

template <typename Spec>
const v1::LabelSelector* SelectorIn(const Spec& spec) {
  return spec.has_selector() ? &spec.selector() : nullptr;
}

// A number in the status that is a part of another.
void ValidateStatusPart(int32_t part, absl::string_view field, int32_t whole, absl::string_view of,
                        FieldErrors& errors);

// The counts that the status of every kind with replicas has.
template <typename Status>
void ValidateReplicaCounts(const Status& status, FieldErrors& errors) {
  ValidateNotNegative(status.replicas(), FieldPath("status.replicas"), errors);
  ValidateNotNegative(status.observed_generation(), FieldPath("status.observedGeneration"), errors);
  ValidateStatusPart(status.ready_replicas(), "readyReplicas", status.replicas(), "replicas",
                     errors);
  const bool fewer_ready = status.ready_replicas() <= status.replicas();
  ValidateStatusPart(status.available_replicas(), "availableReplicas",
                     fewer_ready ? status.ready_replicas() : status.replicas(),
                     fewer_ready ? "readyReplicas" : "replicas", errors);
}

// A lower count would give a template back a name that it has already found taken.
template <typename Status>
void ValidateCollisionCount(const Status& status, const Status& old, FieldErrors& errors) {
  const FieldPath path("status.collisionCount");
  if (!ValidateNotNegative(status.collision_count(), path, errors)) return;
  const bool removed = old.has_collision_count() && !status.has_collision_count();
  if (removed || status.collision_count() < old.collision_count()) {
    errors.Invalid(path, status.collision_count(), "cannot be lowered or removed");
  }
}

// The three wide columns, after `columns`; and their cells.
std::vector<Column> WithTemplateColumns(std::vector<Column> columns);
std::vector<std::string> WithTemplateCells(std::vector<std::string> cells, const v1::PodSpec& pod,
                                           absl::string_view selector);
std::string SelectorText(const v1::LabelSelector& selector);

template <typename M>
class WorkloadRules : public TypedRules<M> {
 protected:
  void PrepareForCreate(M& object) const override {
    object.mutable_metadata()->set_generation(1);
    object.clear_status();
    DropGated(object);
  }
  void PrepareForUpdate(M& object, const M& /*old*/) const override { DropGated(object); }

  bool SpecChanged(const M& object, const M& old) const override {
    return !SameMessage(object.spec(), old.spec());
  }

  void Warn(const M& object, std::vector<std::string>& warnings) const override {
    WarnOfUnfitHostName(object.metadata(), warnings);
    WarnOfPodTemplate(object.spec().template_(), FieldPath("spec.template"), warnings);
  }

  static void ValidateSameSelector(const M& object, const M& old, FieldErrors& errors) {
    ValidateUnchanged(SameMessage(object.spec().selector(), old.spec().selector()),
                      FieldPath("spec.selector"), errors);
  }

 private:
  static void DropGated(M& object) {
    if (!object.spec().has_template_()) return;
    DropGatedFields(*object.mutable_spec()->mutable_template_()->mutable_spec());
  }
};

}  // namespace pinnace
