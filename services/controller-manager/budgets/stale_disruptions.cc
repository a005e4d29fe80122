#include "services/controller-manager/budgets/stale_disruptions.h"

#include <absl/strings/match.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

constexpr absl::Duration kStaleAfter = absl::Minutes(2);

}  // namespace

Step PlanStaleDisruption(const Object& pod, absl::Time now) {
  if (!IsPodActive(pod)) return {};
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  const v1::PodCondition* target = FindCondition(status.conditions(), kDisruptionTarget);
  if (target == nullptr || target->status() != kTrue) return {};
  if (target->reason() == "TerminationByKubelet") return {};
  const absl::Duration wait = FromTimestamp(target->last_transition_time()) + kStaleAfter - now;
  if (wait > absl::ZeroDuration()) return {.again_after = wait};
  return {.writes = {ToSetPodCondition(pod, {kDisruptionTarget, kFalse}, now)}};
}

StaleDisruptionSweeper::StaleDisruptionSweeper(ControllerContext context)
    : queue_("stale-disruptions", context.env, context.writer, [context](const ObjectKey& key) {
        const ObjectPtr& pod = context.cache.Find(kinds::kPod, key);
        return pod ? PlanStaleDisruption(*pod, context.Now()) : Step{};
      }) {
  context.informer.OnChange(kinds::kPod, [this](const ObjectPtr&, const ObjectPtr& after) {
    // Few pods have the condition, and searching the bytes avoids parsing the others' status.
    if (after && absl::StrContains(after->status_bytes(), kDisruptionTarget)) {
      queue_.Add(after->key());
    }
  });
}

}  // namespace pinnace::controller_manager
