#include "tools/inspect/pod_state.h"

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::inspect {

Disruption DisruptionOf(const Object& pod) {
  const absl::string_view reason = DisruptionReasonOf(pod);
  if (reason == "PreemptionByScheduler") return Disruption::kPreemption;
  if (reason == "DeletionByTaintManager") return Disruption::kTaintEviction;
  if (reason == "EvictionByEvictionAPI") return Disruption::kApiEviction;
  return Disruption::kNone;
}

std::optional<std::string> WhyUnschedulable(const Object& pod) {
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  const v1::PodCondition* scheduled = FindCondition(status.conditions(), "PodScheduled");
  if (scheduled == nullptr || scheduled->status() != kFalse) return std::nullopt;
  const std::string& message = scheduled->message();
  return message.substr(0, message.find(" preemption:"));
}

int TotalRestartsOf(const Object& pod) {
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  int restarts = 0;
  for (const auto* containers : {&status.init_container_statuses(), &status.container_statuses()}) {
    for (const v1::ContainerStatus& container : *containers) restarts += container.restart_count();
  }
  return restarts;
}

}  // namespace pinnace::inspect
