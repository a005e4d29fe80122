#include "services/kubelet-agent/runtimes/cri/pod_plan.h"

#include <algorithm>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/faults/crash.h"

namespace pinnace::kubelet_agent {
namespace {

using Role = ContainerAssessment::Role;
using State = ContainerAssessment::State;

// Why a live container should go, in a pod that goes on.
std::optional<StopAction> WhyStop(const ContainerAssessment& container, bool restarts) {
  const ContainerAssessment::Run& run = *container.latest;
  const std::string subject = "Container " + run.name();
  restarts |= container.role == Role::kSidecar;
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
  for (auto each = assessment.containers.rbegin(); each != assessment.containers.rend(); ++each) {
    if (each->state != State::kAlive) continue;
    const ContainerRun& run = *each->latest;
    std::optional<StopAction> action;
    if (assessment.winding_down || !assessment.sandbox ||
        run.sandbox_id != assessment.sandbox->id) {
      action = {.why = "Stopping container " + run.name(),
                .replace = restarts && !assessment.winding_down,
                .hold_signal = each->role == Role::kSidecar && !plan.stop.empty()};
    } else if (IsOrderedToCrash(pod, run.name(), run.attempt())) {
      action = {.why = absl::StrCat("Crashing container ", run.name(), ", as a fault asks"),
                .crash = true};
    } else {
      action = WhyStop(*each, restarts);
    }
    if (!action) continue;
    action->id = run.id();
    plan.stop.push_back(*std::move(action));
  }
}

void PlanStarts(const PodAssessment& assessment, PodPlan& plan) {
  bool in_line = false;  // Behind a container that is starting.
  for (const ContainerAssessment& container : assessment.containers) {
    const std::optional<ContainerAssessment::Run>& latest = container.latest;
    if (container.state == State::kAlive) {
      in_line |= latest->notes.post_start == RunNotes::Hook::kRunning;
    } else if (container.state == State::kBackingOff) {
      plan.again_at = std::min(plan.again_at, container.restart_at());
    } else if (container.state == State::kDue && !in_line) {
      if (absl::c_linear_search(plan.remove_runs, container.created_id)) continue;
      plan.start.push_back({.name = container.spec->name(),
                            .image = container.spec->image(),
                            .sandbox_id = assessment.sandbox->id,
                            .attempt = latest ? latest->attempt() + 1 : 0,
                            .streak = latest ? container.streak + 1 : 0,
                            .created_id = container.created_id});
      in_line = !container.waiting_reason;
    }
  }
}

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
    all_released &= released;
    if (assessment.sandbox && assessment.sandbox->id == sandbox.id && !assessment.winding_down) {
      continue;
    }
    const auto inside = [&](const ContainerRun& run) { return run.sandbox_id == sandbox.id; };
    const auto alive_inside = [&](const ContainerRun& run) { return inside(run) && run.alive(); };
    if (!released) {
      if (absl::c_none_of(runtime_pod.runs, alive_inside)) {
        plan.stop_sandboxes.push_back(sandbox.id);
      }
    } else if (&sandbox != &runtime_pod.sandboxes.front() &&
               absl::c_none_of(runtime_pod.runs, inside)) {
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
