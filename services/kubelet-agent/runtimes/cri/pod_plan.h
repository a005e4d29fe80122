#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "services/kubelet-agent/runtimes/cri/pod_assessment.h"

namespace pinnace::kubelet_agent {

// A container to start.
struct StartAction {
  std::string name;
  std::string image;
  std::string sandbox_id;
  uint32_t attempt = 0;
  int streak = 0;          // The restarts in a row that come before this run.
  std::string created_id;  // The id of the run, if it has been created already.

  bool operator==(const StartAction&) const = default;
};

// A container to stop.
struct StopAction {
  std::string id;
  std::string why;                      // The message of the Killing event.
  std::optional<absl::Duration> grace;  // Overrides the pod's grace period.
  bool replace = false;                 // Whether to restart, whatever the exit code.
  // Whether SIGTERM waits for other containers to exit. The preStop hook may run meanwhile.
  bool hold_signal = false;
  bool crash = false;  // Whether to send SIGKILL at once, with no hook.
};

// What should be under way for a pod. Each plan repeats an action until its effect shows.
struct PodPlan {
  std::optional<uint32_t> new_sandbox;  // The attempt number of a sandbox to create.
  std::vector<StartAction> start;
  std::vector<StopAction> stop;
  std::vector<std::string> stop_sandboxes;
  std::vector<std::string> remove_runs;
  std::vector<std::string> remove_sandboxes;
  absl::Time again_at = absl::InfiniteFuture();  // When the first back-off ends.
};

// Decides what to start, stop and remove, like the kubelet's computePodActions.
//
// Containers start one by one, each after the postStart hook of the one before. A container that
// cannot start, for want of its image perhaps, does not delay those after it. Containers stop
// together, except for the sidecars, which follow in reverse order. A sandbox is stopped once it is
// empty, and before its successor is created.
//
// Each container keeps its last two runs, and a dead sandbox stays for as long as it holds one.
PodPlan PlanPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                const PodAssessment& assessment);

}  // namespace pinnace::kubelet_agent
