#include "services/kubelet-agent/runtimes/cri/pod_plan.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/faults/crash.h"

namespace pinnace::kubelet_agent {
namespace {

using Role = ContainerAssessment::Role;
using State = ContainerAssessment::State;

// Returns the action that stops a live container of a pod that goes on, if there is a reason to.
std::optional<StopAction> WhyStop(const ContainerAssessment& container, bool pod_restarts) {
  const ContainerAssessment::Run& run = *container.latest;
  const std::string subject = "Container " + run.name();
  const bool restarts = pod_restarts || container.role == Role::kSidecar;
  if (SpecImageOf(run).value_or(container.spec->image()) != container.spec->image()) {
    return StopAction{.why = subject + " definition changed, will be restarted", .replace = true};
  }
  if (run.status.state() == cri::CONTAINER_UNKNOWN) {
    return StopAction{.why = subject + " is in an unknown state", .replace = restarts};
  }
  if (run.notes.post_start == RunNotes::Hook::kFailed) {
    return StopAction{.why = "FailedPostStartHook"};
  }
  if (const std::optional<ProbeResults::Failure>& failure = run.notes.probe_results.failure) {
    return StopAction{.why = absl::StrCat(subject, " failed ", failure->probe, " probe",
                                          restarts ? ", will be restarted" : ""),
                      .grace = failure->grace,
                      .replace = restarts};
  }
  return std::nullopt;
}

void PlanStops(const v1::Pod& pod, const PodAssessment& assessment, PodPlan& plan) {
  const bool restarts = pod.spec().restart_policy() != "Never";
  // The reverse order puts each sidecar after the containers that must exit before it.
  for (auto each = assessment.containers.rbegin(); each != assessment.containers.rend(); ++each) {
    const ContainerAssessment& container = *each;
    if (container.state != State::kAlive) continue;
    const ContainerRun& run = *container.latest;
    const bool in_current_sandbox = assessment.sandbox && run.sandbox_id == assessment.sandbox->id;
    std::optional<StopAction> action;
    if (assessment.winding_down || !in_current_sandbox) {
      action = {.why = "Stopping container " + run.name(),
                .replace = restarts && !assessment.winding_down,
                .hold_signal = container.role == Role::kSidecar && !plan.stop.empty()};
    } else if (IsOrderedToCrash(pod, run.name(), run.attempt())) {
      action = {.why = absl::StrCat("Crashing container ", run.name(), ", as a fault asks"),
                .crash = true};
    } else {
      action = WhyStop(container, restarts);
    }
    if (!action) continue;
    action->id = run.id();
    plan.stop.push_back(*std::move(action));
  }
}

void PlanStarts(const PodAssessment& assessment, PodPlan& plan) {
  bool earlier_is_starting = false;  // If so, the later containers wait.
  for (const ContainerAssessment& container : assessment.containers) {
    const std::optional<ContainerAssessment::Run>& latest = container.latest;
    if (container.state == State::kAlive) {
      if (latest->notes.post_start == RunNotes::Hook::kRunning) earlier_is_starting = true;
    } else if (container.state == State::kBackingOff) {
      plan.again_at = std::min(plan.again_at, container.restart_at());
    } else if (container.state == State::kDue && !earlier_is_starting) {
      // A stale run that was created but never started has to be removed first.
      if (absl::c_linear_search(plan.remove_runs, container.created_id)) continue;
      plan.start.push_back({.name = container.spec->name(),
                            .image = container.spec->image(),
                            .sandbox_id = assessment.sandbox->id,
                            .attempt = latest ? latest->attempt() + 1 : 0,
                            .streak = latest ? container.streak + 1 : 0,
                            .created_id = container.created_id});
      earlier_is_starting = !container.waiting_reason;
    }
  }
}

// Whether the run is alive, is one of its container's last two, or is about to be started.
bool IsWorthKeeping(const ContainerRun& run, const PodAssessment& assessment) {
  if (run.alive()) return true;
  return absl::c_any_of(assessment.containers, [&](const ContainerAssessment& container) {
    if (container.created_id == run.id()) {
      return container.state == State::kDue && run.sandbox_id == assessment.sandbox->id &&
             SpecImageOf(run) == container.spec->image();
    }
    return (container.latest && container.latest->id() == run.id()) ||
           (container.previous && container.previous->id() == run.id());
  });
}

void PlanSandboxes(const RuntimePod& runtime_pod, const PodNotes& notes,
                   const PodAssessment& assessment, PodPlan& plan) {
  bool all_released = true;
  for (const Sandbox& sandbox : runtime_pod.sandboxes) {
    const bool released = notes.released.contains(sandbox.id);
    if (!released) all_released = false;
    const bool is_current = assessment.sandbox && assessment.sandbox->id == sandbox.id;
    if (is_current && !assessment.winding_down) continue;
    // The newest sandbox is never removed, as the next one's attempt number follows from it.
    const bool is_newest = &sandbox == &runtime_pod.sandboxes.front();
    const auto inside = [&](const ContainerRun& run) { return run.sandbox_id == sandbox.id; };
    const auto alive_inside = [&](const ContainerRun& run) { return inside(run) && run.alive(); };
    if (!released) {
      if (absl::c_none_of(runtime_pod.runs, alive_inside)) {
        plan.stop_sandboxes.push_back(sandbox.id);
      }
    } else if (!is_newest && absl::c_none_of(runtime_pod.runs, inside)) {
      plan.remove_sandboxes.push_back(sandbox.id);
    }
  }
  if (!assessment.sandbox && !assessment.winding_down && all_released) {
    plan.new_sandbox = runtime_pod.sandboxes.empty() ? 0 : runtime_pod.sandboxes[0].attempt + 1;
  }
}

}  // namespace

PodPlan PlanPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                const PodAssessment& assessment) {
  PodPlan plan;
  for (const ContainerRun& run : runtime_pod.runs) {
    if (!IsWorthKeeping(run, assessment)) plan.remove_runs.push_back(run.id());
  }
  PlanStops(pod, assessment, plan);
  PlanStarts(assessment, plan);
  PlanSandboxes(runtime_pod, notes, assessment, plan);
  return plan;
}

}  // namespace pinnace::kubelet_agent
