#include "services/kubelet-agent/runtimes/cri/pod_assessment.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "libs/base/backoff.h"
#include "libs/object/times.h"
#include "libs/views/resources.h"

namespace pinnace::kubelet_agent {
namespace {

using Role = ContainerAssessment::Role;
using State = ContainerAssessment::State;

constexpr Backoff kCrashLoop{absl::Seconds(10), absl::Minutes(5)};
constexpr absl::Duration kStableRun = absl::Minutes(10);
constexpr int kLostContainerExitCode = 137;  // The kubelet reports a lost container as killed.

// Rebuilds a run from an exit that the pod's stored status shows.
ContainerRun RememberedRun(const v1::ContainerStatus& stored,
                           const v1::ContainerStateTerminated& exit) {
  ContainerRun run;
  cri::ContainerStatus& status = run.status;
  const bool is_latest = exit.container_id() == stored.container_id();
  status.set_id(std::string(absl::StripPrefix(exit.container_id(), kContainerIdPrefix)));
  const int attempt = is_latest ? stored.restart_count() : stored.restart_count() - 1;
  status.mutable_metadata()->set_attempt(static_cast<uint32_t>(std::max(0, attempt)));
  status.set_state(cri::CONTAINER_EXITED);
  status.set_started_at(absl::ToUnixNanos(FromTimestamp(exit.started_at())));
  status.set_finished_at(absl::ToUnixNanos(FromTimestamp(exit.finished_at())));
  status.set_exit_code(exit.exit_code());
  status.set_reason(exit.reason());
  status.set_message(exit.message());
  status.mutable_image()->set_image(stored.image());
  status.set_image_ref(stored.image_id());
  return run;
}

// Returns how the runs in a stored status ended, supposing that the runtime no longer has them.
std::vector<v1::ContainerStateTerminated> ExitsIn(const v1::ContainerStatus& stored) {
  std::vector<v1::ContainerStateTerminated> exits;
  if (stored.state().has_running()) {
    v1::ContainerStateTerminated& lost = exits.emplace_back();
    lost.set_container_id(stored.container_id());
    lost.set_exit_code(kLostContainerExitCode);
    lost.set_reason("ContainerStatusUnknown");
    lost.set_message("The container runtime no longer has this container");
    *lost.mutable_started_at() = stored.state().running().started_at();
  }
  if (stored.state().has_terminated()) exits.push_back(stored.state().terminated());
  if (stored.last_state().has_terminated()) exits.push_back(stored.last_state().terminated());
  return exits;
}

// Returns a container's assessment with its runs filled in, but not yet its state or back-off.
ContainerAssessment HistoryOf(const v1::Container& spec, Role role, const v1::PodStatus& status,
                              const RuntimePod& runtime_pod, const PodNotes& notes) {
  ContainerAssessment container{.spec = &spec, .role = role};
  std::vector<ContainerAssessment::Run> runs;
  for (const ContainerRun& run : runtime_pod.runs) {
    if (run.name() != spec.name()) continue;
    if (run.status.state() == cri::CONTAINER_CREATED) {
      container.created_id = run.id();
    } else {
      const auto noted = notes.runs.find(run.id());
      runs.push_back({run, noted == notes.runs.end() ? RunNotes() : noted->second});
    }
  }
  const auto& stored_statuses =
      role == Role::kMain ? status.container_statuses() : status.init_container_statuses();
  for (const v1::ContainerStatus& stored : stored_statuses) {
    if (stored.name() != spec.name()) continue;
    for (const v1::ContainerStateTerminated& exit : ExitsIn(stored)) {
      ContainerRun run = RememberedRun(stored, exit);
      const auto same = [&](const ContainerRun& other) { return other.id() == run.id(); };
      if (absl::c_none_of(runs, same)) runs.push_back({std::move(run), {}});
    }
  }
  for (ContainerAssessment::Run& run : runs) run.interrupted = notes.interrupted.contains(run.id());
  absl::c_stable_sort(runs, [](const auto& a, const auto& b) { return a.attempt() > b.attempt(); });
  if (!runs.empty()) container.latest = std::move(runs[0]);
  if (runs.size() > 1) container.previous = std::move(runs[1]);
  if (const auto waiting_reason = notes.waiting_reasons.find(spec.name());
      waiting_reason != notes.waiting_reasons.end()) {
    container.waiting_reason = waiting_reason->second;
  }
  return container;
}

bool HasExited(const ContainerAssessment& container) {
  return container.latest && !container.latest->alive();
}

// Whether a container that has exited is owed another run.
bool IsRestarted(const v1::PodSpec& pod, const ContainerAssessment& container) {
  if (container.latest->notes.to_be_replaced || container.latest->interrupted) return true;
  const int code = container.latest->status.exit_code();
  if (container.role == Role::kInit && code == 0) return false;
  const std::string& policy = container.spec->has_restart_policy()
                                  ? container.spec->restart_policy()
                                  : pod.restart_policy();
  return policy == "Always" || (policy == "OnFailure" && code != 0);
}

bool RanIn(const std::optional<Sandbox>& sandbox, const ContainerAssessment& container) {
  return sandbox && container.latest && container.latest->sandbox_id == sandbox->id;
}

// Whether the container has run in a sandbox that has died, other than by a shutdown of the node.
bool HasLostSandbox(const PodAssessment& pod, const PodNotes& notes,
                    const ContainerAssessment& container) {
  return container.latest && !pod.sandbox &&
         !notes.interrupted.contains(container.latest->sandbox_id);
}

bool IsWorkOver(const v1::PodSpec& spec, const PodAssessment& pod, const PodNotes& notes) {
  bool all_finished = true;
  for (const ContainerAssessment& container : pod.containers) {
    if (spec.restart_policy() == "Never" && HasLostSandbox(pod, notes, container)) return true;
    const bool finished = HasExited(container) && !IsRestarted(spec, container);
    if (container.role == Role::kMain && !finished) all_finished = false;
    if (container.role == Role::kInit && finished && container.latest->status.exit_code() != 0) {
      return true;
    }
  }
  return all_finished;
}

// Whether an init container has succeeded, or a sidecar has started, so that the next may start.
bool HasHadItsTurn(const ContainerAssessment& container) {
  const ContainerAssessment::Run& run = *container.latest;
  if (container.role == Role::kSidecar) return run.alive() && run.notes.probe_results.started;
  return !run.alive() && run.status.exit_code() == 0 && !run.notes.to_be_replaced;
}

// Returns the index of the init container whose turn it is in the current sandbox. Once all have
// had theirs, the index is beyond the init containers.
size_t CurrentTurn(const PodAssessment& pod) {
  size_t turn = 0;
  for (size_t i = 0; i < pod.containers.size(); ++i) {
    const ContainerAssessment& container = pod.containers[i];
    if (!RanIn(pod.sandbox, container)) continue;
    turn = HasHadItsTurn(container) ? i + 1 : i;
  }
  return turn;
}

// Returns the restarts in a row that count towards the back-off. A new sandbox, a new image or a
// long run resets the count.
int StreakOf(const PodAssessment& pod, const ContainerAssessment& container) {
  if (!RanIn(pod.sandbox, container)) return 0;
  const cri::ContainerStatus& status = container.latest->status;
  const bool was_stable =
      status.started_at() != 0 &&
      absl::Nanoseconds(status.finished_at() - status.started_at()) >= kStableRun;
  if (was_stable || SpecImageOf(*container.latest) != container.spec->image()) return 0;
  const auto annotation = status.annotations().find(kStreakAnnotation);
  if (annotation == status.annotations().end()) return 0;
  int streak = 0;
  return absl::SimpleAtoi(annotation->second, &streak) ? streak : 0;
}

}  // namespace

std::optional<std::string> SpecImageOf(const ContainerRun& run) {
  const auto noted = run.status.annotations().find(kSpecImageAnnotation);
  if (noted == run.status.annotations().end()) return std::nullopt;
  return noted->second;
}

PodAssessment AssessPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                        absl::Time now) {
  const v1::PodSpec& spec = pod.spec();
  PodAssessment assessment;
  if (!runtime_pod.sandboxes.empty() && runtime_pod.sandboxes[0].ready) {
    assessment.sandbox = runtime_pod.sandboxes[0];
  }
  for (const v1::Container& container : spec.init_containers()) {
    const Role role = IsSidecar(container) ? Role::kSidecar : Role::kInit;
    assessment.containers.push_back(HistoryOf(container, role, pod.status(), runtime_pod, notes));
  }
  for (const v1::Container& container : spec.containers()) {
    assessment.containers.push_back(
        HistoryOf(container, Role::kMain, pod.status(), runtime_pod, notes));
  }
  const size_t turn = CurrentTurn(assessment);
  assessment.initialized =
      assessment.sandbox && std::cmp_greater_equal(turn, spec.init_containers_size());
  assessment.ending = notes.stopping || IsWorkOver(spec, assessment, notes);
  assessment.winding_down = assessment.ending || notes.node_shutting_down;

  for (size_t i = 0; i < assessment.containers.size(); ++i) {
    ContainerAssessment& container = assessment.containers[i];
    const bool done = container.role == Role::kInit
                          ? i < turn
                          : HasExited(container) && !IsRestarted(spec, container);
    if (container.latest && container.latest->alive()) {
      container.state = State::kAlive;
    } else if (done || assessment.winding_down) {
      container.state = State::kDone;
    } else if (assessment.initialized || (assessment.sandbox && i <= turn)) {
      container.streak = StreakOf(assessment, container);
      container.back_off = kCrashLoop.After(container.streak);
      const bool waits = container.streak > 0 && now < container.restart_at();
      container.state = waits ? State::kBackingOff : State::kDue;
    }
  }
  return assessment;
}

}  // namespace pinnace::kubelet_agent
