#include "libs/kinds/core/pod_admission.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "libs/views/taints.h"
#include "pinnace/v1/priority_class.pb.h"

namespace pinnace {
namespace {

constexpr int32_t kClusterCriticalPriority = 2'000'000'000;
constexpr int32_t kNodeCriticalPriority = 2'000'001'000;

absl::Status PodForbiddenError(const v1::Pod& pod, absl::string_view why) {
  const v1::ObjectMeta& metadata = pod.metadata();
  const std::string& name = metadata.name().empty() ? metadata.generate_name() : metadata.name();
  return ForbiddenError(kinds::kPod, name, why);
}

std::string NoSuchClassMessage(absl::string_view name) {
  constexpr size_t kLongestClassName = 253;
  return absl::StrCat("no PriorityClass with name ", Truncate(name, kLongestClassName),
                      " was found");
}

// Returns the class whose globalDefault is set, or null.
ObjectPtr FindDefaultPriorityClass(const ObjectTable& classes) {
  constexpr int kGlobalDefault = v1::PriorityClass::kGlobalDefaultFieldNumber;
  for (const auto& [key, priority_class] : classes) {
    if (wire::Find(priority_class->bytes(), {kGlobalDefault}).varint != 0) return priority_class;
  }
  return nullptr;
}

void AddDefaultTolerations(v1::PodSpec& spec, int64_t seconds) {
  for (const char* taint : {kNotReadyTaint, kUnreachableTaint}) {
    const auto covers_taint = [&](const v1::Toleration& toleration) {
      return (toleration.key().empty() || toleration.key() == taint) &&
             (toleration.effect().empty() || toleration.effect() == kNoExecute);
    };
    if (absl::c_any_of(spec.tolerations(), covers_taint)) continue;
    v1::Toleration& toleration = *spec.add_tolerations();
    toleration.set_key(taint);
    toleration.set_operator_("Exists");
    toleration.set_effect(kNoExecute);
    toleration.set_toleration_seconds(seconds);
  }
}

absl::Status ResolvePriority(v1::Pod& pod, const std::optional<PriorityGrant>& priority_class) {
  v1::PodSpec& spec = *pod.mutable_spec();
  if (!priority_class && !spec.priority_class_name().empty()) {
    return PodForbiddenError(pod, NoSuchClassMessage(spec.priority_class_name()));
  }
  const PriorityGrant grant = priority_class.value_or(PriorityGrant());
  const char* policy = grant.preempts ? kPreemptLowerPriority : "Never";
  if (spec.has_priority() && spec.priority() != grant.priority) {
    return PodForbiddenError(
        pod, absl::StrCat("spec.priority is ", spec.priority(), ", but the pod's class gives ",
                          grant.priority, "; remove it and set priorityClassName"));
  }
  if (spec.has_preemption_policy() && spec.preemption_policy() != policy) {
    return PodForbiddenError(
        pod, absl::StrCat("spec.preemptionPolicy comes from the pod's class, which gives ", policy,
                          "; remove it and set priorityClassName"));
  }
  if (priority_class) spec.set_priority_class_name(grant.class_name);
  spec.set_priority(grant.priority);
  spec.set_preemption_policy(policy);
  return absl::OkStatus();
}

void KeepPriority(v1::PodSpec& spec, const v1::PodSpec& old) {
  if (!spec.has_priority() && old.has_priority()) spec.set_priority(old.priority());
  if (!spec.has_preemption_policy() && old.has_preemption_policy()) {
    spec.set_preemption_policy(old.preemption_policy());
  }
}

}  // namespace

std::optional<PriorityGrant> FindBuiltInPriorityClass(absl::string_view name) {
  const auto& [cluster_critical, node_critical] = kBuiltInPriorityClasses;
  if (name == cluster_critical) return PriorityGrant{cluster_critical, kClusterCriticalPriority};
  if (name == node_critical) return PriorityGrant{node_critical, kNodeCriticalPriority};
  return std::nullopt;
}

std::optional<PriorityGrant> FindPriorityClass(const ObjectTable& classes, absl::string_view name) {
  ObjectPtr found = name.empty() ? FindDefaultPriorityClass(classes) : nullptr;
  if (found == nullptr) found = classes.Find("", name);
  if (found == nullptr) return FindBuiltInPriorityClass(name);
  const auto priority_class = found->As<v1::PriorityClass>();
  return PriorityGrant{.class_name = priority_class.metadata().name(),
                       .priority = priority_class.value(),
                       .preempts = priority_class.preemption_policy() != "Never"};
}

absl::Status AdmitNewPod(v1::Pod& pod, int64_t toleration_seconds,
                         const std::optional<PriorityGrant>& priority_class) {
  AddDefaultTolerations(*pod.mutable_spec(), toleration_seconds);
  return ResolvePriority(pod, priority_class);
}

void AdmitPodUpdate(v1::Pod& pod, const v1::Pod& old, int64_t toleration_seconds) {
  AddDefaultTolerations(*pod.mutable_spec(), toleration_seconds);
  KeepPriority(*pod.mutable_spec(), old.spec());
}

bool LacksPriorityClass(const absl::Status& refusal, absl::string_view name) {
  return absl::IsPermissionDenied(refusal) &&
         absl::EndsWith(refusal.message(), NoSuchClassMessage(name));
}

}  // namespace pinnace
