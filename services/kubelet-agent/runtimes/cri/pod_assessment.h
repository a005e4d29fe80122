#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/time/time.h>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/probes/container_probes.h"
#include "services/kubelet-agent/runtimes/cri/runtime_pod.h"

namespace pinnace::kubelet_agent {

// What the agent knows of a run, and the runtime does not.
struct RunNotes {
  enum class Hook { kDone, kRunning, kFailed };
  Hook post_start = Hook::kDone;
  ProbeResults probe_results;
  bool to_be_replaced = false;  // It was stopped in order to be started again, however it exits.
  std::string termination_message;
};

// All that the agent's decisions about a pod rest on, besides the pod and its contents.
struct PodNotes {
  absl::flat_hash_map<std::string, RunNotes> runs;  // By id.
  // Why a container cannot be started just now, by name.
  absl::flat_hash_map<std::string, v1::ContainerStateWaiting> waiting_reasons;
  // Sandboxes that the agent has stopped. One that died by itself still holds its address.
  absl::flat_hash_set<std::string> released;
  // Runs and sandboxes that were stopped because the node shut down. Their ends say nothing about
  // the pod.
  absl::flat_hash_set<std::string> interrupted;
  bool stopping = false;
  bool node_shutting_down = false;
};

struct ContainerAssessment {
  enum class Role { kInit, kSidecar, kMain };
  enum class State {
    kQueued,  // Waits for a sandbox, or for an init container.
    kDue,
    kAlive,
    kBackingOff,
    kDone,  // Will not run in this sandbox, or not again.
  };
  struct Run : ContainerRun {
    RunNotes notes;
    bool interrupted = false;  // By a shutdown of the node.
  };

  const v1::Container* spec = nullptr;
  Role role = Role::kMain;
  State state = State::kQueued;
  std::optional<Run> latest;
  std::optional<Run> previous;
  std::string created_id;  // A next run that has been made but not started.
  std::optional<v1::ContainerStateWaiting> waiting_reason;
  // Restarts since the container last ran for ten minutes, and the wait that they have earned it.
  int streak = 0;
  absl::Duration back_off;

  absl::Time restart_at() const {
    return absl::FromUnixNanos(latest->status.finished_at()) + back_off;
  }
};

// Where a pod and each of its containers stand. pod_plan.h says what to do about it, and
// pod_report.h what to tell the cluster.
struct PodAssessment {
  std::optional<Sandbox> sandbox;               // The one to use, if there is one.
  std::vector<ContainerAssessment> containers;  // As in the spec, init containers first.
  bool initialized = false;                     // In this sandbox.
  bool winding_down = false;                    // Its containers are to stop, and none is to start.
  bool ending = false;  // For good: it is being stopped, or its work is over.
};

// The kubelet's rules:
//  - Init containers take turns, afresh in each sandbox. A sidecar's turn ends when it has started.
//  - A container's first restart is at once. The next waits 10s, doubling up to 5m.
//  - A pod's work is over when its main containers are, or an init container has failed for good,
//    or it loses its sandbox under restartPolicy Never.
//
// Unlike the kubelet's, a shutdown of the node ends no pod: what it interrupted runs again.
//
// Runs that the runtime has lost are taken from the pod's status, so no count goes back and nothing
// that has finished runs again. The result points into `pod`.
PodAssessment AssessPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                        absl::Time now);

// The image that the spec named when this run was made, if that is known.
std::optional<std::string> SpecImageOf(const ContainerRun& run);

}  // namespace pinnace::kubelet_agent
