#include "libs/views/resize.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/object/quantity.h"
#include "libs/object/wire.h"
#include "libs/views/resources.h"

namespace pinnace {
namespace {

constexpr char kResizePending[] = "PodResizePending";
constexpr char kInfeasible[] = "Infeasible";

// Raises each of `requests` to at least its amount in `floor`.
void RaiseRequests(ResourceList& requests, const ResourceList& floor) {
  for (const auto& [name, amount] : floor) {
    const auto current = requests.find(name);
    if (current == requests.end() ||
        Quantity::ParseOrZero(current->second.value()) < Quantity::ParseOrZero(amount.value())) {
      requests[name] = amount;
    }
  }
}

// Replaces a container's requests with what its status says that it holds. The requests in the spec
// count too if `counts_spec` is set.
void SetHeldRequests(const google::protobuf::RepeatedPtrField<v1::ContainerStatus>& statuses,
                     bool counts_spec, v1::Container& container) {
  const auto status = absl::c_find_if(statuses, [&](const v1::ContainerStatus& candidate) {
    return candidate.name() == container.name();
  });
  if (status == statuses.end() || !status->has_resources()) return;
  ResourceList& requests = *container.mutable_resources()->mutable_requests();
  if (!counts_spec) requests.clear();
  RaiseRequests(requests, status->resources().requests());
  RaiseRequests(requests, status->allocated_resources());
}

bool IsInfeasibleResize(absl::string_view condition) {
  return wire::Bytes(condition, {v1::PodCondition::kTypeFieldNumber}) == kResizePending &&
         wire::Bytes(condition, {v1::PodCondition::kReasonFieldNumber}) == kInfeasible;
}

}  // namespace

v1::PodSpec SpecAsHeld(const v1::Pod& pod, UngrantedRequests ungranted) {
  const v1::PodStatus& status = pod.status();
  const v1::PodCondition* pending = FindCondition(status.conditions(), kResizePending);
  const bool is_infeasible = pending != nullptr && pending->reason() == kInfeasible;
  const bool counts_spec = ungranted == UngrantedRequests::kCount && !is_infeasible;
  v1::PodSpec spec = pod.spec();
  for (v1::Container& container : *spec.mutable_containers()) {
    SetHeldRequests(status.container_statuses(), counts_spec, container);
  }
  for (v1::Container& container : *spec.mutable_init_containers()) {
    if (IsSidecar(container)) {
      SetHeldRequests(status.init_container_statuses(), counts_spec, container);
    }
  }
  return spec;
}

std::string HeldRequestsKey(const Object& pod) {
  using Status = v1::ContainerStatus;
  std::string key;
  wire::Reader containers(pod.status_bytes());
  for (wire::Field field; containers.Next(field);) {
    const bool is_container = field.number == v1::PodStatus::kContainerStatusesFieldNumber ||
                              field.number == v1::PodStatus::kInitContainerStatusesFieldNumber;
    if (!is_container) continue;
    const wire::Field in_force = wire::Find(field.bytes, {Status::kResourcesFieldNumber});
    if (in_force.number == 0) continue;
    absl::StrAppend(&key, wire::Find(field.bytes, {Status::kNameFieldNumber}).whole, in_force.whole,
                    wire::Only(field.bytes, Status::kAllocatedResourcesFieldNumber));
  }
  if (key.empty()) return key;
  wire::Reader conditions(pod.status_bytes());
  for (wire::Field field; conditions.Next(field);) {
    if (field.number == v1::PodStatus::kConditionsFieldNumber && IsInfeasibleResize(field.bytes)) {
      key += kInfeasible;
    }
  }
  return key;
}

}  // namespace pinnace
