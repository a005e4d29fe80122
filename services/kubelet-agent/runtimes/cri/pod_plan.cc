#include "services/kubelet-agent/runtimes/cri/pod_plan.h"

#include <algorithm>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/faults/crash.h"

namespace pinnace::kubelet_agent {
namespace {

using Role = ContainerStanding::Role;
using Stage = ContainerStanding::Stage;

// Why a live container should go, in a pod that goes on.
std::optional<StopOrder> WhyStop(const ContainerStanding& container, bool restarts) {
  const ContainerStanding::Run& run = *container.latest;
  const std::string subject = "Container " + run.name();
  restarts |= container.role == Role::kSidecar;
  if (SpecImageOf(run).value_or(container.spec->image()) != container.spec->image()) {
    return StopOrder{.why = subject + " definition changed, will be restarted", .replace = true};
  }
  if (run.status.state() == cri::CONTAINER_UNKNOWN) {
    return StopOrder{.why = subject + " is in an unknown state", .replace = restarts};
  }
  if (run.notes.post_start == RunNotes::Hook::kFailed) {
    return StopOrder{.why = "FailedPostStartHook"};
  }
  if (const std::optional<ProbeVerdict::Failure>& failure = run.notes.verdict.failure) {
    return StopOrder{.why = absl::StrCat(subject, " failed ", failure->probe, " probe",
                                         restarts ? ", will be restarted" : ""),
                     .grace = failure->grace,
                     .replace = restarts};
  }
  return std::nullopt;
}

void PlanStops(const v1::Pod& pod, const PodStanding& standing, PodPlan& plan) {
  const bool restarts = pod.spec().restart_policy() != "Never";
  for (auto each = standing.containers.rbegin(); each != standing.containers.rend(); ++each) {
    if (each->stage != Stage::kAlive) continue;
    const ContainerRun& run = *each->latest;
    std::optional<StopOrder> order;
    if (standing.winding_down || !standing.sandbox || run.sandbox_id != standing.sandbox->id) {
      order = {.why = "Stopping container " + run.name(),
               .replace = restarts && !standing.winding_down,
               .hold_signal = each->role == Role::kSidecar && !plan.stop.empty()};
    } else if (IsOrderedToCrash(pod, run.name(), run.attempt())) {
      order = {.why = absl::StrCat("Crashing container ", run.name(), ", as a fault asks"),
               .crash = true};
    } else {
      order = WhyStop(*each, restarts);
    }
    if (!order) continue;
    order->id = run.id();
    plan.stop.push_back(*std::move(order));
  }
}

void PlanStarts(const PodStanding& standing, PodPlan& plan) {
  bool in_line = false;  // Behind a container that is starting.
  for (const ContainerStanding& container : standing.containers) {
    const std::optional<ContainerStanding::Run>& latest = container.latest;
    if (container.stage == Stage::kAlive) {
      in_line |= latest->notes.post_start == RunNotes::Hook::kRunning;
    } else if (container.stage == Stage::kBackingOff) {
      plan.again_at = std::min(plan.again_at, container.restart_at());
    } else if (container.stage == Stage::kDue && !in_line) {
      if (absl::c_linear_search(plan.remove_runs, container.created_id)) continue;
      plan.start.push_back({.name = container.spec->name(),
                            .image = container.spec->image(),
                            .sandbox_id = standing.sandbox->id,
                            .attempt = latest ? latest->attempt() + 1 : 0,
                            .streak = latest ? container.streak + 1 : 0,
                            .created_id = container.created_id});
      in_line = !container.holdup;
    }
  }
}

bool IsWorthKeeping(const ContainerRun& run, const PodStanding& standing) {
  if (run.alive()) return true;
  return absl::c_any_of(standing.containers, [&](const ContainerStanding& container) {
    if (container.created_id == run.id()) {
      return container.stage == Stage::kDue && run.sandbox_id == standing.sandbox->id &&
             SpecImageOf(run) == container.spec->image();
    }
    return (container.latest && container.latest->id() == run.id()) ||
           (container.previous && container.previous->id() == run.id());
  });
}

void PlanSandboxes(const PodContents& contents, const PodNotes& notes, const PodStanding& standing,
                   PodPlan& plan) {
  bool all_released = true;
  for (const Sandbox& sandbox : contents.sandboxes) {
    const bool released = notes.released.contains(sandbox.id);
    all_released &= released;
    if (standing.sandbox && standing.sandbox->id == sandbox.id && !standing.winding_down) continue;
    const auto inside = [&](const ContainerRun& run) { return run.sandbox_id == sandbox.id; };
    const auto alive_inside = [&](const ContainerRun& run) { return inside(run) && run.alive(); };
    if (!released) {
      if (absl::c_none_of(contents.runs, alive_inside)) plan.stop_sandboxes.push_back(sandbox.id);
    } else if (&sandbox != &contents.sandboxes.front() && absl::c_none_of(contents.runs, inside)) {
      plan.remove_sandboxes.push_back(sandbox.id);
    }
  }
  if (!standing.sandbox && !standing.winding_down && all_released) {
    plan.new_sandbox = contents.sandboxes.empty() ? 0 : contents.sandboxes[0].attempt + 1;
  }
}

}  // namespace

PodPlan PlanPod(const v1::Pod& pod, const PodContents& contents, const PodNotes& notes,
                const PodStanding& standing) {
  PodPlan plan;
  for (const ContainerRun& run : contents.runs) {
    if (!IsWorthKeeping(run, standing)) plan.remove_runs.push_back(run.id());
  }
  PlanStops(pod, standing, plan);
  PlanStarts(standing, plan);
  PlanSandboxes(contents, notes, standing, plan);
  return plan;
}

}  // namespace pinnace::kubelet_agent
