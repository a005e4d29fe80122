#include "libs/api/pod_phase.h"

#include "libs/api/conditions.h"
#include "libs/api/wire.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {

absl::string_view PhaseOf(const Object& pod) {
  return wire::Bytes(pod.status_bytes(), {v1::PodStatus::kPhaseFieldNumber});
}

bool HasEnded(const Object& pod) {
  const absl::string_view phase = PhaseOf(pod);
  return phase == kSucceeded || phase == kFailed;
}

bool IsPodReady(const Object& pod) {
  wire::Reader reader(pod.status_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::PodStatus::kConditionsFieldNumber &&
        wire::Bytes(field.bytes, {v1::PodCondition::kTypeFieldNumber}) == "Ready") {
      return wire::Bytes(field.bytes, {v1::PodCondition::kStatusFieldNumber}) == kTrue;
    }
  }
  return false;
}

}  // namespace pinnace
