#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/api/names.h"
#include "libs/api/rules/cells.h"
#include "libs/api/rules/metadata.h"
#include "libs/api/rules/pod_defaults.h"
#include "libs/api/rules/pod_validation.h"
#include "libs/api/rules/pod_warnings.h"
#include "libs/api/rules/rules.h"
#include "libs/api/rules/typed_rules.h"
#include "libs/api/selector.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {
namespace {

void ValidateSelects(const Selector& selector, const v1::PodTemplateSpec& pod_template,
                     FieldErrors& errors) {
  if (selector.Matches(Labels(pod_template.metadata().labels()))) return;
  errors.Invalid(FieldPath("spec.template.metadata.labels"),
                 "`selector` does not match template `labels`; give the template the labels that "
                 "the selector asks for");
}

// The template of pods that are meant to run until they are deleted.
void ValidateLastingTemplate(const v1::PodTemplateSpec& pod_template, FieldErrors& errors) {
  const FieldPath path("spec.template");
  const FieldPath spec = path.Child("spec");
  ValidatePodTemplate(pod_template, path, errors);
  ValidateChoice(pod_template.spec().restart_policy(), {"Always"}, spec.Child("restartPolicy"),
                 errors);
  if (pod_template.spec().has_active_deadline_seconds()) {
    errors.Forbidden(spec.Child("activeDeadlineSeconds"),
                     "replicas have no deadline; use a bare pod");
  }
}

std::string JoinContainers(const v1::PodSpec& spec,
                           const std::string& (v1::Container::*field)() const) {
  return absl::StrJoin(
      spec.containers(), ",",
      [&](std::string* out, const v1::Container& container) { out->append((container.*field)()); });
}

// What ReplicationController and ReplicaSet share, which is all but the form of the selector.
template <typename M>
class ReplicaRules : public TypedRules<M> {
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
  virtual std::string SelectorText(const M& object) const = 0;

  static void DropGated(M& object) {
    if (!object.spec().has_template_()) return;
    DropGatedFields(*object.mutable_spec()->mutable_template_()->mutable_spec());
  }

  void Initialize(M& object) const override {
    object.mutable_metadata()->set_generation(1);
    object.clear_status();
    DropGated(object);
  }

  void CarryOver(M& object, const M& /*old*/) const override { DropGated(object); }

  bool IsNewGeneration(const M& object, const M& old) const override {
    return !SameMessage(object.spec(), old.spec());
  }

  void CheckStatus(const M& object, const M& /*old*/, FieldErrors& errors) const override {
    const FieldPath path("status");
    const auto& status = object.status();
    const auto validate_part = [&](int32_t count, absl::string_view field, int32_t whole,
                                   absl::string_view of) {
      if (ValidateNotNegative(count, path.Child(field), errors) && count > whole) {
        errors.Invalid(path.Child(field), count, absl::StrCat("cannot be more than status.", of));
      }
    };
    ValidateNotNegative(status.replicas(), path.Child("replicas"), errors);
    ValidateNotNegative(status.observed_generation(), path.Child("observedGeneration"), errors);
    validate_part(status.fully_labeled_replicas(), "fullyLabeledReplicas", status.replicas(),
                  "replicas");
    validate_part(status.ready_replicas(), "readyReplicas", status.replicas(), "replicas");
    validate_part(status.available_replicas(), "availableReplicas", status.ready_replicas(),
                  "readyReplicas");
    ValidateTransitionTimes(status.conditions(), path.Child("conditions"), errors);
  }

  void Advise(const M& object, std::vector<std::string>& warnings) const override {
    WarnOfUnfitHostName(object.metadata(), warnings);
    WarnOfPodTemplate(object.spec().template_(), FieldPath("spec.template"), warnings);
  }

  std::vector<Column> Columns() const override {
    return {
        kNameColumn,
        {.name = "Desired", .description = "How many pods it should have.", .integer = true},
        {.name = "Current", .description = "How many pods it has.", .integer = true},
        {.name = "Ready", .description = "How many of its pods are ready.", .integer = true},
        kAgeColumn,
        {.name = "Containers", .description = "The containers in its template.", .wide = true},
        {.name = "Images", .description = "The images of those containers.", .wide = true},
        {.name = "Selector", .description = "The labels by which it finds its pods.", .wide = true},
    };
  }

  std::vector<std::string> Row(const M& object, absl::Time now) const override {
    const v1::PodSpec& pod = object.spec().template_().spec();
    return {
        object.metadata().name(),
        absl::StrCat(object.spec().replicas()),
        absl::StrCat(object.status().replicas()),
        absl::StrCat(object.status().ready_replicas()),
        AgeCell(object.metadata().creation_timestamp(), now),
        JoinContainers(pod, &v1::Container::name),
        JoinContainers(pod, &v1::Container::image),
        CellOr(SelectorText(object), kNoneCell),
    };
  }
};

class ReplicationControllerKindRules final : public ReplicaRules<v1::ReplicationController> {
  void Default(v1::ReplicationController& controller) const override {
    DefaultReplicas(controller);
    const StringMap& labels = controller.spec().template_().metadata().labels();
    if (controller.spec().selector().empty())
      *controller.mutable_spec()->mutable_selector() = labels;
    if (controller.metadata().labels().empty())
      *controller.mutable_metadata()->mutable_labels() = labels;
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

  std::string SelectorText(const v1::ReplicationController& controller) const override {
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
    const v1::ReplicaSetSpec& spec = set.spec();
    const FieldPath path("spec.selector");
    ValidateLabelSelector(spec.selector(), path, errors);
    const absl::StatusOr<Selector> selector = Selector::From(spec.selector());
    if (!selector.ok()) {
      errors.Invalid(path, "it is not a valid label selector");
      return;
    }
    if (!spec.has_selector()) {
      errors.Required(path, "repeat the template's labels under selector.matchLabels");
      errors.Invalid(FieldPath("spec.template.metadata.labels"),
                     "there is no selector to match them");
    } else if (selector->empty()) {
      errors.Invalid(path, "an empty selector would claim every pod; put labels under matchLabels");
    }
    ValidateSelects(*selector, spec.template_(), errors);
    ValidateLastingTemplate(spec.template_(), errors);
  }

  void CheckUpdate(const v1::ReplicaSet& set, const v1::ReplicaSet& old,
                   FieldErrors& errors) const override {
    ValidateMetadataUpdate(set.metadata(), old.metadata(), errors);
    ValidateUnchanged(SameMessage(set.spec().selector(), old.spec().selector()),
                      FieldPath("spec.selector"), errors);
  }

  std::string SelectorText(const v1::ReplicaSet& set) const override {
    const absl::StatusOr<Selector> selector = Selector::From(set.spec().selector());
    return selector.ok() ? selector->ToString() : "<error>";
  }
};

}  // namespace

const KindRules& ReplicationControllerRules() {
  static const ReplicationControllerKindRules rules;
  return rules;
}

const KindRules& ReplicaSetRules() {
  static const ReplicaSetKindRules rules;
  return rules;
}

}  // namespace pinnace
