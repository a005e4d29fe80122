#include "tools/drill/describe_change.h"

#include "libs/object/conditions.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/workload_index.h"

namespace pinnace::drill {
namespace {

std::string HowItLeaves(const Object& pod) {
  const std::string reason = DisruptionOf(pod).reason;
  if (reason == "PreemptionByScheduler") return "is preempted";
  if (reason == "DeletionByTaintManager") return absl::StrCat("is evicted from ", pod.node_name());
  if (reason == "EvictionByEvictionAPI") return absl::StrCat("is drained from ", pod.node_name());
  return "is being deleted";
}

std::string WhatHappenedToPod(const Object& before, const Object& after) {
  if (after.terminating()) return before.terminating() ? "" : HowItLeaves(after);
  if (before.node_name() != after.node_name()) {
    return absl::StrCat("is placed on ", after.node_name());
  }
  if (after.node_name().empty()) {
    const std::optional<std::string> why = WhyUnschedulable(after);
    if (!why || WhyUnschedulable(before)) return "";
    return "is Pending: " + *why;
  }
  if (HasEnded(after)) return HasEnded(before) ? "" : absl::StrCat("has ", PhaseOf(after));
  if (IsPodReady(before) == IsPodReady(after)) return "";
  if (!IsPodReady(after)) return "is not ready";
  const int restarts = TotalRestartsOf(after);
  return restarts == 0 ? "is ready" : absl::StrCat("is ready, after restart ", restarts);
}

}  // namespace

int TotalRestartsOf(const Object& pod) {
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  int restarts = 0;
  for (const auto* list : {&status.init_container_statuses(), &status.container_statuses()}) {
    for (const v1::ContainerStatus& container : *list) restarts += container.restart_count();
  }
  return restarts;
}

std::optional<std::string> WhyUnschedulable(const Object& pod) {
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  const v1::PodCondition* scheduled = FindCondition(status.conditions(), "PodScheduled");
  if (scheduled == nullptr || scheduled->status() != kFalse) return std::nullopt;
  return scheduled->message().substr(0, scheduled->message().find(" preemption:"));
}

Disruption DisruptionOf(const Object& pod) {
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  const v1::PodCondition* target = FindCondition(status.conditions(), "DisruptionTarget");
  if (target == nullptr || target->status() != kTrue) return {};
  return {target->reason(), target->message()};
}

std::optional<std::string> DescribeChange(const ObjectPtr& before, const ObjectPtr& after) {
  if (before == nullptr) return std::nullopt;
  std::string what;
  if (&before->kind() == &kinds::kPod) {
    what = after == nullptr ? "is gone" : WhatHappenedToPod(*before, *after);
  } else if (&before->kind() == &kinds::kNode && after != nullptr &&
             IsNodeReady(*before) != IsNodeReady(*after)) {
    what = IsNodeReady(*after) ? "is Ready" : "is not Ready";
  }
  if (what.empty()) return std::nullopt;
  return absl::StrCat(inspect::RefTo(*before).ToString(), " ", what);
}

}  // namespace pinnace::drill
