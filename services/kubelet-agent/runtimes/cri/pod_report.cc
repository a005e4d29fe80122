#include "services/kubelet-agent/runtimes/cri/pod_report.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/times.h"

namespace pinnace::kubelet_agent {
namespace {

using Role = ContainerAssessment::Role;
using State = ContainerAssessment::State;

void SetExit(const ContainerAssessment::Run& run, v1::ContainerState& state) {
  const cri::ContainerStatus& status = run.status;
  v1::ContainerStateTerminated& exit = *state.mutable_terminated();
  exit.set_container_id(kContainerIdPrefix + run.id());
  exit.set_exit_code(status.exit_code());
  exit.set_reason(status.reason());
  const std::string& written = run.notes.termination_message;
  const bool has_both = !status.message().empty() && !written.empty();
  exit.set_message(absl::StrCat(status.message(), has_both ? ": " : "", written));
  if (status.started_at() != 0) {
    *exit.mutable_started_at() = ToTimestamp(absl::FromUnixNanos(status.started_at()));
  }
  if (status.finished_at() != 0) {
    *exit.mutable_finished_at() = ToTimestamp(absl::FromUnixNanos(status.finished_at()));
  }
}

// Formats whole seconds as Go does: "40s", "1m20s" or "5m0s".
std::string BackOffText(absl::Duration back_off) {
  const int64_t seconds = absl::ToInt64Seconds(back_off);
  if (seconds < 60) return absl::StrCat(seconds, "s");
  return absl::StrCat(seconds / 60, "m", seconds % 60, "s");
}

// Returns why the container is waiting, or nothing if it is not.
std::optional<v1::ContainerStateWaiting> WhyWaiting(const v1::Pod& pod,
                                                    const PodAssessment& assessment,
                                                    const ContainerAssessment& container) {
  v1::ContainerStateWaiting waiting;
  if (container.state == State::kDue && container.waiting_reason) return container.waiting_reason;
  if (container.state == State::kBackingOff) {
    waiting.set_reason("CrashLoopBackOff");
    waiting.set_message(absl::StrCat("back-off ", BackOffText(container.back_off),
                                     " restarting failed container=", container.spec->name(),
                                     " pod=", PodDescription(pod)));
    return waiting;
  }
  const bool stopped_with_node =
      container.latest && container.latest->interrupted && !container.latest->alive();
  if (stopped_with_node && !assessment.ending) {
    waiting.set_reason("NodeShutdown");
    waiting.set_message("The container was stopped with its node, and runs again when that is up");
    return waiting;
  }
  const bool in_hook = container.state == State::kAlive &&
                       container.latest->notes.post_start == RunNotes::Hook::kRunning;
  if (container.latest && !in_hook) return std::nullopt;
  waiting.set_reason(pod.spec().init_containers().empty() ? "ContainerCreating"
                                                          : "PodInitializing");
  return waiting;
}

v1::ContainerStatus ReportContainer(const v1::Pod& pod, const PodAssessment& assessment,
                                    const ContainerAssessment& container) {
  v1::ContainerStatus status;
  status.set_name(container.spec->name());
  status.set_image(container.spec->image());
  status.set_started(false);
  const std::optional<v1::ContainerStateWaiting> waiting = WhyWaiting(pod, assessment, container);
  if (waiting) *status.mutable_state()->mutable_waiting() = *waiting;
  if (!container.latest) return status;

  const ContainerAssessment::Run& run = *container.latest;
  status.set_container_id(kContainerIdPrefix + run.id());
  status.set_image(run.status.image().image());
  status.set_image_id(run.status.image_ref());
  status.set_restart_count(static_cast<int32_t>(run.attempt()));
  if (waiting && !run.alive()) {
    SetExit(run, *status.mutable_last_state());
    return status;
  }
  if (container.previous) SetExit(*container.previous, *status.mutable_last_state());
  if (!run.alive()) {
    SetExit(run, *status.mutable_state());
    status.set_ready(container.role == Role::kInit && run.status.exit_code() == 0);
  } else if (!waiting) {
    *status.mutable_state()->mutable_running()->mutable_started_at() =
        ToTimestamp(absl::FromUnixNanos(run.status.started_at()));
    status.set_started(run.notes.probe_results.started);
    status.set_ready(container.role != Role::kInit && run.notes.probe_results.ready);
  }
  return status;
}

}  // namespace

PodState ReportPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                   const PodAssessment& assessment) {
  PodState state{.ip = assessment.sandbox ? assessment.sandbox->ip : "",
                 .initialized = assessment.initialized};
  for (const ContainerAssessment& container : assessment.containers) {
    v1::ContainerStatus status = ReportContainer(pod, assessment, container);
    if (container.role != Role::kMain) {
      state.init_containers.push_back(std::move(status));
      continue;
    }
    state.containers.push_back(std::move(status));
    // A pod does not go back to Pending when its init containers run again.
    if (container.latest) state.initialized = true;
  }
  const auto released = [&](const Sandbox& each) { return notes.released.contains(each.id); };
  state.ended = assessment.ending && absl::c_all_of(runtime_pod.sandboxes, released) &&
                absl::c_none_of(runtime_pod.runs, [](const auto& run) { return run.alive(); });
  return state;
}

std::string PodDescription(const v1::Pod& pod) {
  const v1::ObjectMeta& meta = pod.metadata();
  return absl::StrCat(meta.name(), "_", meta.namespace_(), "(", meta.uid(), ")");
}

}  // namespace pinnace::kubelet_agent
