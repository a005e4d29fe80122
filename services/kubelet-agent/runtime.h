#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::kubelet_agent {

// What a runtime knows of one pod. The phase and conditions follow from it: see pod_status.h.
struct PodState {
  std::string ip;  // Empty until the pod has its sandbox.
  // Each list has one status for each container in the spec, in the spec's order.
  std::vector<v1::ContainerStatus> init_containers;
  std::vector<v1::ContainerStatus> containers;
  bool initialized = false;    // Whether the main containers may start.
  bool ended = false;          // Nothing runs, and nothing will run again.
  bool ignores_gates = false;  // Set by `pinnace plan`, where nothing opens a readiness gate.
};

// The type of an Event about a pod.
enum class EventType { kNormal, kWarning };

// How a running pod calls back its pod worker. Neither callback runs from inside a call to the
// runtime.
struct PodListener {
  Task on_change;  // Sync() would now return something else.
  absl::AnyInvocable<void(EventType type, absl::string_view reason, absl::string_view message)>
      on_event;
};

// One pod that a runtime runs. The pod worker destroys it once the pod has ended or is gone.
class RunningPod {
 public:
  virtual ~RunningPod() = default;

  // Takes the latest version of the pod, and returns the pod's state if that is known yet.
  virtual std::optional<PodState> Sync(const v1::Pod& pod) = 0;
  // Asks the containers to exit, and kills those that are still there after `grace`. A later call
  // can only bring that moment forward.
  virtual void Stop(absl::Duration grace) = 0;
};

// The uids of the pods that the cluster has on the agent's nodes.
struct BoundPods {
  absl::flat_hash_set<std::string> live;
  absl::flat_hash_set<std::string> ended;
};

// How a runtime calls back its agent. Neither callback runs from inside a call to the runtime.
struct RuntimeListener {
  Task on_change;  // Describe() or Health() would now return something else.
  // Returns nothing while the agent is out of touch with the cluster.
  absl::AnyInvocable<std::optional<BoundPods>()> bound_pods;
};

// Runs the pods of an agent's nodes.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // Connects the runtime to its agent. From now on the runtime stops the containers of ended pods,
  // and removes those of pods that are not bound to its nodes at all.
  virtual void Attach(RuntimeListener) {}
  // Records that the pod with this uid is being deleted, so its files may go once it is no longer
  // bound. The files of a pod that merely vanishes, as in a restore, must stay.
  virtual void NoteDeletion(const std::string&) {}

  // Fills in what only the runtime knows of a node: its addresses, images and nodeInfo, and its
  // capacity where that is not stated.
  virtual void Describe(v1::Node& node) = 0;
  // Whether the capacity that Describe() fills in is measured, and so replaces the stored one.
  virtual bool MeasuresCapacity() const { return false; }
  // Takes note of a hosted node as the cluster now has it. Returns whether Sync() would now return
  // something else for that node's pods.
  virtual bool FollowNode(const Object&) { return false; }
  // Returns the bootID for the named node's next status, if the runtime makes one up and so leaves
  // it out of Describe().
  virtual std::optional<std::string> NextBootId(const std::string&) { return std::nullopt; }
  // Returns OK if the runtime can run pods, and otherwise why not. Returns nothing until it knows.
  virtual std::optional<absl::Status> Health() const { return absl::OkStatus(); }

  // Returns what the pod asks for that this runtime can neither provide nor safely ignore.
  virtual std::optional<std::string> WhyUnsupported(const v1::Pod&) const { return std::nullopt; }

  // Takes charge of a pod. If its status shows that it has been started before, the runtime carries
  // on from there; such pods are all handed over before any new one.
  virtual std::unique_ptr<RunningPod> Run(const v1::Pod& pod, PodListener listener) = 0;
};

}  // namespace pinnace::kubelet_agent
