#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/object/names.h"
#include "libs/views/resources.h"

namespace pinnace {
namespace {

// Validates the times and quantities in a list of container statuses.
void ValidateContainerStatuses(const Repeated<v1::ContainerStatus>& statuses,
                               const FieldPath& list_path, FieldErrors& errors) {
  const auto validate_times = [&](const v1::ContainerState& state, const FieldPath& path) {
    ValidateTime(state.running().started_at(), path.Child("running.startedAt"), errors);
    ValidateTime(state.terminated().started_at(), path.Child("terminated.startedAt"), errors);
    ValidateTime(state.terminated().finished_at(), path.Child("terminated.finishedAt"), errors);
  };
  for (int i = 0; i < statuses.size(); ++i) {
    const v1::ContainerStatus& status = statuses[i];
    const FieldPath path = list_path.Index(i);
    validate_times(status.state(), path.Child("state"));
    validate_times(status.last_state(), path.Child("lastState"));
    ValidateQuantities(status.allocated_resources(), path.Child("allocatedResources"), errors);
    ValidateQuantities(status.resources().limits(), path.Child("resources.limits"), errors);
    ValidateQuantities(status.resources().requests(), path.Child("resources.requests"), errors);
  }
}

// Refuses a container that runs again after it has terminated, unless the pod's restart policy
// restarts it.
void ValidateStateTransitions(const Repeated<v1::ContainerStatus>& statuses,
                              const Repeated<v1::ContainerStatus>& old, const v1::PodSpec& spec,
                              const FieldPath& list_path, FieldErrors& errors) {
  if (spec.restart_policy() == "Always") return;
  NameSet ended;
  for (const v1::ContainerStatus& status : old) {
    if (!status.state().has_terminated()) continue;
    const bool succeeded = status.state().terminated().exit_code() == 0;
    if (succeeded || spec.restart_policy() == "Never") ended.insert(status.name());
  }
  for (const v1::Container& container : spec.init_containers()) {
    if (IsSidecar(container)) ended.erase(container.name());
  }
  for (int i = 0; i < statuses.size(); ++i) {
    if (statuses[i].state().has_terminated() || !ended.contains(statuses[i].name())) continue;
    errors.Forbidden(list_path.Index(i).Child("state"),
                     "the container has ended, and the pod's restartPolicy does not restart it");
  }
}

template <typename Address>
void ValidateAddresses(const Repeated<Address>& addresses, const FieldPath& path,
                       FieldErrors& errors) {
  for (int i = 0; i < addresses.size(); ++i) {
    ValidateText(addresses[i].ip(), CheckIp, path.Index(i), errors);
  }
  const bool is_dual_stack =
      addresses.size() == 2 && IsIpv6(addresses[0].ip()) != IsIpv6(addresses[1].ip());
  if (addresses.size() > 1 && !is_dual_stack) {
    errors.Invalid(path, "there may be one IPv4 and one IPv6 address");
  }
}

void ValidatePodConditions(const Repeated<v1::PodCondition>& conditions, const FieldPath& list_path,
                           FieldErrors& errors) {
  ValidateTransitionTimes(conditions, list_path, errors);
  for (int i = 0; i < conditions.size(); ++i) {
    const FieldPath path = list_path.Index(i);
    ValidateText(conditions[i].type(), CheckLabelKey, path.Child("Type"), errors);
    ValidateNotNegative(conditions[i].observed_generation(), path.Child("observedGeneration"),
                        errors);
    ValidateTime(conditions[i].last_probe_time(), path.Child("lastProbeTime"), errors);
  }
}

}  // namespace

void ValidatePodStatus(const v1::Pod& pod, const v1::Pod& old, FieldErrors& errors) {
  const FieldPath path("status");
  const v1::PodStatus& status = pod.status();
  ValidateNotNegative(status.observed_generation(), path.Child("observedGeneration"), errors);
  ValidatePodConditions(status.conditions(), path.Child("conditions"), errors);
  ValidateTime(status.start_time(), path.Child("startTime"), errors);
  if (!status.nominated_node_name().empty()) {
    ValidateText(status.nominated_node_name(), CheckDnsSubdomain, path.Child("nominatedNodeName"),
                 errors);
  }
  if (!status.qos_class().empty() && !old.status().qos_class().empty()) {
    ValidateUnchanged(status.qos_class() == old.status().qos_class(), path.Child("qosClass"),
                      errors);
  }

  const FieldPath containers = path.Child("containerStatuses");
  const FieldPath init_containers = path.Child("initContainerStatuses");
  ValidateContainerStatuses(status.container_statuses(), containers, errors);
  ValidateContainerStatuses(status.init_container_statuses(), init_containers, errors);
  ValidateContainerStatuses(status.ephemeral_container_statuses(),
                            path.Child("ephemeralContainerStatuses"), errors);
  ValidateStateTransitions(status.container_statuses(), old.status().container_statuses(),
                           old.spec(), containers, errors);
  ValidateStateTransitions(status.init_container_statuses(), old.status().init_container_statuses(),
                           old.spec(), init_containers, errors);

  ValidateAddresses(status.pod_ips(), path.Child("podIPs"), errors);
  ValidateAddresses(status.host_ips(), path.Child("hostIPs"), errors);
  if (!status.host_ips().empty() && status.host_ips(0).ip() != status.host_ip()) {
    errors.Invalid(path.Child("hostIPs").Index(0).Child("ip"), status.host_ips(0).ip(),
                   "must equal hostIP");
  }
}

}  // namespace pinnace
