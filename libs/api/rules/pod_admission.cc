#include "libs/api/rules/pod_admission.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/api/errors.h"
#include "libs/api/taints.h"
#include "libs/api/well_known.h"
#include "libs/base/text.h"

namespace pinnace {
namespace {

absl::Status Refuse(const v1::Pod& pod, absl::string_view why) {
  const v1::ObjectMeta& metadata = pod.metadata();
  return ForbiddenError(kinds::kPod,
                        metadata.name().empty() ? metadata.generate_name() : metadata.name(), why);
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
  if (name == "system-cluster-critical") return PriorityGrant{std::string(name), 2'000'000'000};
  if (name == "system-node-critical") return PriorityGrant{std::string(name), 2'000'001'000};
  return std::nullopt;
}

absl::Status ResolvePriority(v1::Pod& pod, PriorityLookup lookup) {
  v1::PodSpec& spec = *pod.mutable_spec();
  const std::optional<PriorityGrant> found = lookup(spec.priority_class_name());
  if (!found && !spec.priority_class_name().empty()) {
    return Refuse(pod, absl::StrCat("no PriorityClass with name ",
                                    Truncate(spec.priority_class_name(), 253), " was found"));
  }
  const PriorityGrant grant = found.value_or(PriorityGrant());
  const char* policy = grant.preempts ? "PreemptLowerPriority" : "Never";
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

void KeepPriority(v1::PodSpec& spec, const v1::PodSpec& old) {
  if (!spec.has_priority() && old.has_priority()) spec.set_priority(old.priority());
  if (!spec.has_preemption_policy() && old.has_preemption_policy()) {
    spec.set_preemption_policy(old.preemption_policy());
  }
}

}  // namespace pinnace
