#include "services/kubelet-agent/pod_status.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "libs/views/resources.h"

namespace pinnace::kubelet_agent {
namespace {

bool HasSucceeded(const v1::ContainerStatus& container) {
  return container.state().has_terminated() && container.state().terminated().exit_code() == 0;
}

bool HasEverRun(const v1::ContainerStatus& container) {
  return !container.state().has_waiting() || container.last_state().has_terminated();
}

absl::string_view PhaseFor(const PodState& state) {
  if (state.ended) return absl::c_all_of(state.containers, HasSucceeded) ? kSucceeded : kFailed;
  return state.initialized && absl::c_all_of(state.containers, HasEverRun) ? kRunning : kPending;
}

// Why one of the pod's conditions is False. With no reason, the condition is True.
struct Finding {
  bool holds() const { return reason.empty(); }

  absl::string_view reason;
  std::string message;
};

// Returns a finding that names these containers, or an empty one (condition True) if there are
// none.
Finding UnlessAny(const std::vector<absl::string_view>& names, absl::string_view reason,
                  absl::string_view what) {
  if (names.empty()) return {};
  return {reason,
          absl::StrCat("containers with ", what, " status: [", absl::StrJoin(names, " "), "]")};
}

Finding Initialized(const PodState& state) {
  if (state.initialized) return {};
  std::vector<absl::string_view> incomplete;
  for (const v1::ContainerStatus& container : state.init_containers) {
    if (!HasSucceeded(container) && !container.started()) incomplete.emplace_back(container.name());
  }
  return UnlessAny(incomplete, "ContainersNotInitialized", "incomplete");
}

Finding ContainersReady(const v1::PodSpec& spec, const PodState& state, absl::string_view phase) {
  if (phase == kSucceeded) return {"PodCompleted"};
  if (phase == kFailed) return {"PodFailed"};
  std::vector<absl::string_view> unready;
  for (int i = 0; i < spec.init_containers_size(); ++i) {
    const v1::ContainerStatus& container = state.init_containers[static_cast<size_t>(i)];
    if (IsSidecar(spec.init_containers(i)) && !container.ready()) {
      unready.emplace_back(container.name());
    }
  }
  for (const v1::ContainerStatus& container : state.containers) {
    if (!container.ready()) unready.emplace_back(container.name());
  }
  return UnlessAny(unready, "ContainersNotReady", "unready");
}

Finding GatesOpen(const v1::Pod& pod) {
  std::vector<std::string> closed;
  for (const v1::PodReadinessGate& gate : pod.spec().readiness_gates()) {
    if (!IsConditionTrue(pod.status().conditions(), gate.condition_type())) {
      closed.push_back(absl::StrCat("readiness gate \"", gate.condition_type(), "\" is not True"));
    }
  }
  if (closed.empty()) return {};
  return {"ReadinessGatesNotReady", absl::StrJoin(closed, ", ")};
}

// Sets the kubelet's conditions. As with the kubelet, they come before those that others have set.
void SetConditions(const v1::Pod& pod, const PodState& state, absl::Time now,
                   v1::PodStatus& status) {
  auto& conditions = *status.mutable_conditions();
  const bool first_time = FindCondition(conditions, "Initialized") == nullptr;
  const int conditions_before = conditions.size();
  const auto set_condition = [&](absl::string_view type, bool holds, const Finding& finding) {
    const ConditionState wanted{type, holds ? kTrue : kFalse, finding.reason, finding.message};
    SetCondition(conditions, wanted, now).set_observed_generation(pod.metadata().generation());
  };
  const bool has_sandbox = !state.ip.empty() && !state.ended;
  const Finding initialized = Initialized(state);
  const Finding containers = ContainersReady(pod.spec(), state, status.phase());
  const Finding ready = containers.holds() && !state.ignores_gates ? GatesOpen(pod) : containers;
  set_condition("PodReadyToStartContainers", has_sandbox, {});
  set_condition("Initialized", initialized.holds(), initialized);
  set_condition("Ready", ready.holds(), ready);
  set_condition("ContainersReady", containers.holds(), containers);
  set_condition("PodScheduled", /*holds=*/true, {});
  if (first_time) {
    std::rotate(conditions.pointer_begin(), conditions.pointer_begin() + conditions_before,
                conditions.pointer_end());
  }
}

// Replaces the stored statuses in `field` with `statuses`, but keeps their resources. No runtime
// resizes a container, so the stored resources stay true.
void ReplaceStatuses(google::protobuf::RepeatedPtrField<v1::ContainerStatus>& field,
                     std::vector<v1::ContainerStatus>& statuses) {
  for (const v1::ContainerStatus& stored : field) {
    if (!stored.has_resources()) continue;
    for (v1::ContainerStatus& status : statuses) {
      if (status.name() != stored.name()) continue;
      *status.mutable_resources() = stored.resources();
      *status.mutable_allocated_resources() = stored.allocated_resources();
    }
  }
  field.Clear();
  for (v1::ContainerStatus& status : statuses) field.Add(std::move(status));
}

}  // namespace

v1::PodStatus PodStatusFor(const v1::Pod& pod, PodState state, absl::string_view host_ip,
                           absl::Time now) {
  v1::PodStatus status = pod.status();
  status.set_observed_generation(pod.metadata().generation());
  status.set_phase(std::string(PhaseFor(state)));
  if (!status.has_start_time()) *status.mutable_start_time() = ToTimestamp(now);
  if (!host_ip.empty()) {
    status.set_host_ip(std::string(host_ip));
    status.clear_host_ips();
    status.add_host_ips()->set_ip(status.host_ip());
  }
  if (!state.ip.empty()) {
    status.set_pod_ip(pod.spec().host_network() ? status.host_ip() : state.ip);
    status.clear_pod_ips();
    status.add_pod_ips()->set_ip(status.pod_ip());
  }
  SetConditions(pod, state, now, status);
  ReplaceStatuses(*status.mutable_init_container_statuses(), state.init_containers);
  ReplaceStatuses(*status.mutable_container_statuses(), state.containers);
  // The kubelet lists containers by name, and init containers in the order in which they run.
  auto& containers = *status.mutable_container_statuses();
  std::sort(containers.pointer_begin(), containers.pointer_end(),
            [](const auto* a, const auto* b) { return a->name() < b->name(); });
  return status;
}

}  // namespace pinnace::kubelet_agent
