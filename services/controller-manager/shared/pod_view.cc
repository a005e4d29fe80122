#include "services/controller-manager/shared/pod_view.h"

#include <algorithm>
#include <utility>

#include <absl/strings/numbers.h>

#include "libs/api/conditions.h"
#include "libs/api/pod_phase.h"
#include "libs/api/well_known.h"
#include "libs/api/wire.h"
#include "libs/api/workloads.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {
namespace {

using v1::PodCondition;

// The serialised condition of that type, if it is True.
absl::string_view TrueCondition(absl::string_view status, absl::string_view type) {
  wire::Reader reader(status);
  for (wire::Field field; reader.Next(field);) {
    if (field.number != v1::PodStatus::kConditionsFieldNumber) continue;
    if (wire::Bytes(field.bytes, {PodCondition::kTypeFieldNumber}) != type) continue;
    if (wire::Bytes(field.bytes, {PodCondition::kStatusFieldNumber}) == kTrue) return field.bytes;
    break;
  }
  return {};
}

bool HasSidecar(const Object& pod, absl::string_view name) {
  wire::Reader reader(pod.spec_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::PodSpec::kInitContainersFieldNumber &&
        wire::Bytes(field.bytes, {v1::Container::kNameFieldNumber}) == name) {
      return wire::Bytes(field.bytes, {v1::Container::kRestartPolicyFieldNumber}) == "Always";
    }
  }
  return false;
}

int32_t RestartCount(absl::string_view container_status) {
  return static_cast<int32_t>(
      wire::Find(container_status, {v1::ContainerStatus::kRestartCountFieldNumber}).varint);
}

void CountRestarts(absl::string_view status, PodView& view) {
  wire::Reader reader(status);
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::PodStatus::kContainerStatusesFieldNumber) {
      view.restarts = std::max(view.restarts, RestartCount(field.bytes));
    } else if (field.number == v1::PodStatus::kInitContainerStatusesFieldNumber &&
               RestartCount(field.bytes) > view.sidecar_restarts &&
               HasSidecar(*view.pod,
                          wire::Bytes(field.bytes, {v1::ContainerStatus::kNameFieldNumber}))) {
      view.sidecar_restarts = RestartCount(field.bytes);
    }
  }
}

int32_t DeletionCost(const Object& pod) {
  int32_t cost = 0;
  return absl::SimpleAtoi(pod.Annotation(kDeletionCostAnnotation).value_or(""), &cost) ? cost : 0;
}

}  // namespace

bool IsActive(const Object& pod) { return !pod.terminating() && !HasEnded(pod); }

absl::string_view DisruptionReason(const Object& pod) {
  return wire::Bytes(TrueCondition(pod.status_bytes(), kDisruptionTarget),
                     {PodCondition::kReasonFieldNumber});
}

PodView PodView::Of(ObjectPtr pod) {
  PodView view{.pod = std::move(pod)};
  const absl::string_view status = view.pod->status_bytes();
  const absl::string_view phase = PhaseOf(*view.pod);
  if (phase == kRunning) view.phase = Phase::kRunning;
  if (phase == kUnknown) view.phase = Phase::kUnknown;

  const absl::string_view ready = TrueCondition(status, kReadyCondition);
  view.ready = !ready.empty();
  view.ready_since =
      static_cast<int64_t>(wire::Find(ready, {PodCondition::kLastTransitionTimeFieldNumber,
                                              google::protobuf::Timestamp::kSecondsFieldNumber})
                               .varint);
  view.deletion_cost = DeletionCost(*view.pod);
  view.leaving = view.pod->Annotation(kEvictionAskedAnnotation).has_value();
  CountRestarts(status, view);
  return view;
}

}  // namespace pinnace
