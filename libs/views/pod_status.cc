#include "libs/views/pod_status.h"

#include <algorithm>

#include "libs/object/conditions.h"
#include "libs/object/wire.h"
#include "libs/views/pod_spec.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {
namespace {

constexpr int kSecondsField = google::protobuf::Timestamp::kSecondsFieldNumber;

// Returns the pod's serialised condition of the given type if it is True, and otherwise an empty
// view.
absl::string_view TrueConditionOf(const Object& pod, absl::string_view type) {
  wire::Reader reader(pod.status_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number != v1::PodStatus::kConditionsFieldNumber) continue;
    if (wire::Bytes(field.bytes, {v1::PodCondition::kTypeFieldNumber}) != type) continue;
    const bool is_true = wire::Bytes(field.bytes, {v1::PodCondition::kStatusFieldNumber}) == kTrue;
    return is_true ? field.bytes : absl::string_view();
  }
  return {};
}

int32_t RestartCountIn(absl::string_view container_status) {
  return static_cast<int32_t>(
      wire::Find(container_status, {v1::ContainerStatus::kRestartCountFieldNumber}).varint);
}

}  // namespace

absl::string_view PhaseOf(const Object& pod) {
  return wire::Bytes(pod.status_bytes(), {v1::PodStatus::kPhaseFieldNumber});
}

bool HasEnded(const Object& pod) {
  const absl::string_view phase = PhaseOf(pod);
  return phase == kSucceeded || phase == kFailed;
}

bool IsPodActive(const Object& pod) { return !pod.terminating() && !HasEnded(pod); }

bool IsPodReady(const Object& pod) { return !TrueConditionOf(pod, kReadyCondition).empty(); }

std::optional<int64_t> ReadySinceOf(const Object& pod) {
  const absl::string_view ready = TrueConditionOf(pod, kReadyCondition);
  if (ready.empty()) return std::nullopt;
  const wire::Field seconds =
      wire::Find(ready, {v1::PodCondition::kLastTransitionTimeFieldNumber, kSecondsField});
  return static_cast<int64_t>(seconds.varint);
}

absl::string_view DisruptionReasonOf(const Object& pod) {
  return wire::Bytes(TrueConditionOf(pod, kDisruptionTarget),
                     {v1::PodCondition::kReasonFieldNumber});
}

bool HasStartTime(const Object& pod) {
  return wire::Find(pod.status_bytes(), {v1::PodStatus::kStartTimeFieldNumber}).number != 0;
}

std::optional<int64_t> StartTimeOf(const Object& pod) {
  const wire::Field seconds =
      wire::Find(pod.status_bytes(), {v1::PodStatus::kStartTimeFieldNumber, kSecondsField});
  if (seconds.number == 0) return std::nullopt;
  return static_cast<int64_t>(seconds.varint);
}

absl::string_view StatusReasonOf(const Object& pod) {
  return wire::Bytes(pod.status_bytes(), {v1::PodStatus::kReasonFieldNumber});
}

absl::string_view PodIpOf(const Object& pod) {
  return wire::Bytes(pod.status_bytes(), {v1::PodStatus::kPodIpFieldNumber});
}

absl::string_view NominatedNodeOf(const Object& pod) {
  return wire::Bytes(pod.status_bytes(), {v1::PodStatus::kNominatedNodeNameFieldNumber});
}

MostRestarts MostRestartsOf(const Object& pod) {
  MostRestarts most;
  wire::Reader reader(pod.status_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::PodStatus::kContainerStatusesFieldNumber) {
      most.of_container = std::max(most.of_container, RestartCountIn(field.bytes));
    } else if (field.number == v1::PodStatus::kInitContainerStatusesFieldNumber) {
      const int32_t restarts = RestartCountIn(field.bytes);
      const absl::string_view name =
          wire::Bytes(field.bytes, {v1::ContainerStatus::kNameFieldNumber});
      if (restarts > most.of_sidecar && HasSidecarNamed(pod, name)) most.of_sidecar = restarts;
    }
  }
  return most;
}

}  // namespace pinnace
