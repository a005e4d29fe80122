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

absl::Status Refuse(const v1::Pod& pod, absl::string_view why) {
  const v1::ObjectMeta& metadata = pod.metadata();
  return ForbiddenError(kinds::kPod,
                        metadata.name().empty() ? metadata.generate_name() : metadata.name(), why);
}

std::string NoSuchClass(absl::string_view name) {
  return absl::StrCat("no PriorityClass with name ", Truncate(name, 253), " was found");
}

}  // namespace

void AddDefaultTolerations(v1::PodSpec& spec, int64_t seconds) {
  for (const char* taint : {kNotReadyTaint, kUnreachableTaint}) {
    const auto covers = [&](const v1::Toleration& toleration) {
      return (toleration.key().empty() || toleration.key() == taint) &&
             (toleration.effect().empty() || toleration.effect() == kNoExecute);
    };
    if (absl::c_any_of(spec.tolerations(), covers)) continue;
    v1::Toleration& toleration = *spec.add_tolerations();
    toleration.set_key(taint);
    toleration.set_operator_("Exists");
    toleration.set_effect(kNoExecute);
    toleration.set_toleration_seconds(seconds);
  }
}

std::optional<PriorityGrant> FindBuiltInPriorityClass(absl::string_view name) {
  if (name == kBuiltInPriorityClasses[0]) return PriorityGrant{std::string(name), 2'000'000'000};
  if (name == kBuiltInPriorityClasses[1]) return PriorityGrant{std::string(name), 2'000'001'000};
  return std::nullopt;
}

std::optional<PriorityGrant> FindPriorityClass(const ObjectTable& classes, absl::string_view name) {
  const auto is_default = [](const auto& entry) {
    return wire::Find(entry.second->bytes(), {v1::PriorityClass::kGlobalDefaultFieldNumber}).varint;
  };
  const auto usual = name.empty() ? absl::c_find_if(classes, is_default) : classes.end();
  const ObjectPtr& found = usual != classes.end() ? usual->second : classes.Find("", name);
  if (found == nullptr) return FindBuiltInPriorityClass(name);
  const auto priority = found->As<v1::PriorityClass>();
  return PriorityGrant{priority.metadata().name(), priority.value(),
                       priority.preemption_policy() != "Never"};
}

absl::Status ResolvePriority(v1::Pod& pod, const std::optional<PriorityGrant>& found) {
  v1::PodSpec& spec = *pod.mutable_spec();
  if (!found && !spec.priority_class_name().empty()) {
    return Refuse(pod, NoSuchClass(spec.priority_class_name()));
  }
  const PriorityGrant grant = found.value_or(PriorityGrant());
  const char* policy = grant.preempts ? kPreemptLowerPriority : "Never";
  if (spec.has_priority() && spec.priority() != grant.priority) {
    return Refuse(pod,
                  absl::StrCat("spec.priority is ", spec.priority(), ", but the pod's class gives ",
                               grant.priority, "; remove it and set priorityClassName"));
  }
  if (spec.has_preemption_policy() && spec.preemption_policy() != policy) {
    return Refuse(
        pod, absl::StrCat("spec.preemptionPolicy comes from the pod's class, which gives ", policy,
                          "; remove it and set priorityClassName"));
  }
  if (found) spec.set_priority_class_name(grant.class_name);
  spec.set_priority(grant.priority);
  spec.set_preemption_policy(policy);
  return absl::OkStatus();
}

bool LacksPriorityClass(const absl::Status& refusal, absl::string_view name) {
  return absl::IsPermissionDenied(refusal) && absl::EndsWith(refusal.message(), NoSuchClass(name));
}

void KeepPriority(v1::PodSpec& spec, const v1::PodSpec& old) {
  if (!spec.has_priority() && old.has_priority()) spec.set_priority(old.priority());
  if (!spec.has_preemption_policy() && old.has_preemption_policy()) {
    spec.set_preemption_policy(old.preemption_policy());
  }
}

}  // namespace pinnace
