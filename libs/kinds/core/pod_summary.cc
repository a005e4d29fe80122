#include "libs/kinds/core/pod_summary.h"

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "libs/views/resources.h"

namespace pinnace {
namespace {

void CountRestarts(const v1::ContainerStatus& container, PodSummary& summary) {
  summary.restarts += container.restart_count();
  const auto& ended = container.last_state().terminated().finished_at();
  if (ended.seconds() > summary.last_restart.seconds()) summary.last_restart = ended;
}

std::string TerminationReason(const v1::ContainerStateTerminated& terminated) {
  if (!terminated.reason().empty()) return terminated.reason();
  if (terminated.signal() != 0) return absl::StrCat("Signal:", terminated.signal());
  return absl::StrCat("ExitCode:", terminated.exit_code());
}

// Adds the init containers to the counts in `summary`, up to the first that has not finished.
// Returns the status that this container calls for, or an empty string if all have finished.
std::string SummarizeInitContainers(const v1::Pod& pod, const NameSet& sidecars,
                                    PodSummary& summary) {
  for (int i = 0; i < pod.status().init_container_statuses_size(); ++i) {
    const v1::ContainerStatus& container = pod.status().init_container_statuses(i);
    const v1::ContainerState& state = container.state();
    CountRestarts(container, summary);
    if (state.has_terminated() && state.terminated().exit_code() == 0) continue;
    if (sidecars.contains(container.name()) && container.started()) {
      if (container.ready()) ++summary.ready;
      continue;
    }
    if (state.has_terminated()) return "Init:" + TerminationReason(state.terminated());
    if (!IsOneOf(state.waiting().reason(), {"", "PodInitializing"})) {
      return "Init:" + state.waiting().reason();
    }
    return absl::StrCat("Init:", i, "/", pod.spec().init_containers_size());
  }
  return {};
}

// Adds the containers to `summary`. They are read from last to first, so the status comes from the
// first container that has something to report.
void SummarizeContainers(const v1::PodStatus& status, PodSummary& summary) {
  bool any_running = false;
  std::string failure;
  for (int i = status.container_statuses_size() - 1; i >= 0; --i) {
    const v1::ContainerStatus& container = status.container_statuses(i);
    const v1::ContainerState& state = container.state();
    CountRestarts(container, summary);
    if (!state.waiting().reason().empty()) {
      summary.status = state.waiting().reason();
    } else if (state.has_terminated()) {
      summary.status = TerminationReason(state.terminated());
      if (state.terminated().exit_code() != 0) failure = summary.status;
    } else if (container.ready() && state.has_running()) {
      any_running = true;
      ++summary.ready;
    }
  }
  if (summary.status != "Completed") return;
  if (any_running && IsConditionTrue(status.conditions(), kReadyCondition)) {
    summary.status = kRunning;
  } else if (!failure.empty()) {
    summary.status = failure;
  } else if (any_running) {
    summary.status = "NotReady";
  }
}

}  // namespace

PodSummary SummarizePod(const v1::Pod& pod) {
  const v1::PodStatus& status = pod.status();
  NameSet sidecars;
  for (const v1::Container& container : pod.spec().init_containers()) {
    if (IsSidecar(container)) sidecars.insert(container.name());
  }
  PodSummary summary;
  summary.containers = pod.spec().containers_size() + static_cast<int>(sidecars.size());
  summary.status = status.reason().empty() ? status.phase() : status.reason();
  const v1::PodCondition* scheduled = FindCondition(status.conditions(), "PodScheduled");
  if (scheduled != nullptr && scheduled->reason() == "SchedulingGated") {
    summary.status = scheduled->reason();
  }

  const std::string init_status = SummarizeInitContainers(pod, sidecars, summary);
  if (!init_status.empty()) summary.status = init_status;
  if (init_status.empty() || IsConditionTrue(status.conditions(), "Initialized")) {
    // The restarts of init containers that have finished no longer count.
    summary.restarts = 0;
    summary.last_restart.Clear();
    for (const v1::ContainerStatus& container : status.init_container_statuses()) {
      if (sidecars.contains(container.name())) CountRestarts(container, summary);
    }
    SummarizeContainers(status, summary);
  }

  if (pod.metadata().has_deletion_timestamp()) {
    if (status.reason() == "NodeLost") {
      summary.status = "Unknown";
    } else if (!IsOneOf(status.phase(), {kSucceeded, kFailed})) {
      summary.status = "Terminating";
    }
  }
  return summary;
}

}  // namespace pinnace
