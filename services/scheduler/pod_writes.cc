#include "services/scheduler/pod_writes.h"

#include <absl/strings/str_cat.h>

#include "libs/codec/object_json.h"
#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"
#include "services/scheduler/preemption.h"

namespace pinnace::scheduler {

std::optional<Write> ToMarkUnschedulable(const IndexedPod& pod, absl::string_view message,
                                         absl::Time now) {
  const Object& object = *pod.object;
  auto status = Object::Parsed<v1::PodStatus>(object.status_bytes());
  v1::PodCondition& scheduled = SetCondition(
      *status.mutable_conditions(), {"PodScheduled", kFalse, "Unschedulable", message}, now);
  scheduled.set_observed_generation(object.generation());
  status.set_nominated_node_name(pod.nominated_node);
  if (Encode(status) == object.status_bytes()) return std::nullopt;
  return Write::ToSetStatus(object, status);
}

Write ToMarkPreempted(const Object& victim, absl::string_view scheduler_name, absl::Time now) {
  const std::string message =
      absl::StrCat(scheduler_name, ": preempting to accommodate a higher priority pod");
  v1::PodStatus status;
  v1::PodCondition& target = SetCondition(
      *status.mutable_conditions(), {kDisruptionTarget, kTrue, kPreemptedReason, message}, now);
  target.set_observed_generation(victim.generation());
  return {.kind = &kinds::kPod,
          .key = victim.key(),
          .action = Write::Patch{Write::Patch::Type::kStrategicMerge,
                                 absl::StrCat("{\"status\":", WriteJson(ToJson(status)), "}"),
                                 Subresource::kStatus},
          .if_uid = std::string(victim.uid())};
}

}  // namespace pinnace::scheduler
