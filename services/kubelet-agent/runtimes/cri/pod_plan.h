#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "services/kubelet-agent/runtimes/cri/pod_assessment.h"

namespace pinnace::kubelet_agent {

struct StartAction {
  std::string name;
  std::string image;
  std::string sandbox_id;
  uint32_t attempt = 0;
  int streak = 0;
  std::string created_id;  // If not empty, the run has been made already.

  bool operator==(const StartAction&) const = default;
};

struct StopAction {
  std::string id;
  std::string why;                      // For the event.
  std::optional<absl::Duration> grace;  // If not the pod's.
  bool replace = false;                 // It is to run again, whatever its exit code.
  bool hold_signal = false;             // Its preStop hook may run, but others are to exit first.
  bool crash = false;                   // SIGKILL at once, with no hook.
};

// What should be under way for a pod. An order is repeated until its effect shows.
struct PodPlan {
  std::optional<uint32_t> new_sandbox;  // Its attempt.
  std::vector<StartAction> start;
  std::vector<StopAction> stop;
  std::vector<std::string> stop_sandboxes;
  std::vector<std::string> remove_runs;
  std::vector<std::string> remove_sandboxes;
  absl::Time again_at = absl::InfiniteFuture();  // When a back-off ends.
};

// Containers start one by one, each after the postStart hook of the one before, though one that is
// held up lets the rest by. They stop together, but for the sidecars, which follow in reverse
// order. A sandbox is stopped once it is empty, and before its successor is made.
//
// Each container keeps its last two runs, and a dead sandbox stays for as long as it has one.
PodPlan PlanPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                const PodAssessment& assessment);

}  // namespace pinnace::kubelet_agent
