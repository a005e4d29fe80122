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

std::string WhyEnded(const v1::ContainerStateTerminated& end) {
  if (!end.reason().empty()) return end.reason();
  if (end.signal() != 0) return absl::StrCat("Signal:", end.signal());
  return absl::StrCat("ExitCode:", end.exit_code());
}

// Gives the status that the first unfinished init container calls for, or nothing.
std::string SummarizeInit(const v1::Pod& pod, const NameSet& sidecars, PodSummary& summary) {
  for (int i = 0; i < pod.status().init_container_statuses_size(); ++i) {
    const v1::ContainerStatus& container = pod.status().init_container_statuses(i);
    const v1::ContainerState& state = container.state();
    CountRestarts(container, summary);
    if (state.has_terminated() && state.terminated().exit_code() == 0) continue;
    if (sidecars.contains(container.name()) && container.started()) {
      if (container.ready()) ++summary.ready;
      continue;
    }
    if (state.has_terminated()) return "Init:" + WhyEnded(state.terminated());
    if (!IsOneOf(state.waiting().reason(), {"", "PodInitializing"})) {
      return "Init:" + state.waiting().reason();
    }
    return absl::StrCat("Init:", i, "/", pod.spec().init_containers_size());
  }
  return {};
}

// The first container with something to report has the last word.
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
      summary.status = WhyEnded(state.terminated());
      if (state.terminated().exit_code() != 0) failure = summary.status;
    } else if (container.ready() && state.has_running()) {
      any_running = true;
      ++summary.ready;
    }
  }
  if (summary.status != "Completed") return;
  if (any_running && IsConditionTrue(status.conditions(), "Ready")) {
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

  const std::string initializing = SummarizeInit(pod, sidecars, summary);
  if (!initializing.empty()) summary.status = initializing;
  if (initializing.empty() || IsConditionTrue(status.conditions(), "Initialized")) {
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
