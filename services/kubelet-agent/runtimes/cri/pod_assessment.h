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

// What the agent knows of one run of a container, and the runtime does not.
struct RunNotes {
  enum class Hook { kDone, kRunning, kFailed };
  Hook post_start = Hook::kDone;
  ProbeResults probe_results;
  // Whether the run is being stopped so that the container starts again, however it exits.
  bool to_be_replaced = false;
  std::string termination_message;  // Read once the run has exited.
};

// What the agent knows of a pod, besides its spec and what the runtime has of it.
struct PodNotes {
  absl::flat_hash_map<std::string, RunNotes> runs;  // By container id.
  // By container name, why the container cannot be started just now.
  absl::flat_hash_map<std::string, v1::ContainerStateWaiting> waiting_reasons;
  // The ids of the sandboxes that the agent has stopped. A sandbox that died by itself still holds
  // its address.
  absl::flat_hash_set<std::string> released;
  // The ids of the runs and sandboxes that were stopped because the node shut down. How they ended
  // says nothing about the pod.
  absl::flat_hash_set<std::string> interrupted;
  bool stopping = false;  // Whether the pod is being deleted, or is past its deadline.
  bool node_shutting_down = false;
};

// The state and the recent history of one container in the spec.
struct ContainerAssessment {
  enum class Role { kInit, kSidecar, kMain };
  enum class State {
    kQueued,      // Waits for a sandbox, or for an init container.
    kDue,         // Should be started now.
    kAlive,       // Is running, or is in an unknown state.
    kBackingOff,  // Waits for the end of its CrashLoopBackOff.
    kDone,        // Will not run in this sandbox, or not again.
  };
  struct Run : ContainerRun {
    RunNotes notes;
    bool interrupted = false;  // Whether a shutdown of the node stopped it.
  };

  const v1::Container* spec = nullptr;
  Role role = Role::kMain;
  State state = State::kQueued;
  std::optional<Run> latest;
  std::optional<Run> previous;
  std::string created_id;  // The id of a next run that is created but not started.
  std::optional<v1::ContainerStateWaiting> waiting_reason;
  // The restarts since the container last ran for ten minutes, and the back-off that follows from
  // them. Both are set only for kDue and kBackingOff.
  int streak = 0;
  absl::Duration back_off;

  // When the back-off ends. Requires `latest`.
  absl::Time restart_at() const {
    return absl::FromUnixNanos(latest->status.finished_at()) + back_off;
  }
};

// The state of a pod and of each of its containers. pod_plan.h says what to do about it, and
// pod_report.h what to tell the cluster.
struct PodAssessment {
  std::optional<Sandbox> sandbox;               // The newest sandbox, if it is ready.
  std::vector<ContainerAssessment> containers;  // As in the spec, init containers first.
  bool initialized = false;   // Whether the init containers have had their turns in `sandbox`.
  bool winding_down = false;  // Whether all containers are to stop, and none is to start.
  bool ending = false;        // Whether the pod is being stopped for good, or its work is over.
};

// Works out the state of the pod, by the kubelet's rules:
//  - Init containers take turns, afresh in each sandbox. A sidecar's turn ends when it has started.
//  - A container's first restart is at once. The next waits 10s, doubling up to 5m.
//  - A pod's work is over when its main containers are done, an init container has failed for good,
//    or it loses its sandbox under restartPolicy Never.
//
// Unlike with the kubelet, a shutdown of the node ends no pod: what it interrupted runs again.
//
// Runs that the runtime has lost are taken from the pod's status, so no restart count decreases and
// nothing that has finished runs again. The result points into `pod`.
PodAssessment AssessPod(const v1::Pod& pod, const RuntimePod& runtime_pod, const PodNotes& notes,
                        absl::Time now);

// Returns the image that the spec named when this run was created, if that is known.
std::optional<std::string> SpecImageOf(const ContainerRun& run);

}  // namespace pinnace::kubelet_agent
