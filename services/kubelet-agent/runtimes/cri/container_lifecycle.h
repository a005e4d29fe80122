#pragma once

#include <optional>
#include <string>

#include "services/kubelet-agent/runtimes/cri/pod_context.h"
#include "services/kubelet-agent/runtimes/cri/pod_plan.h"
#include "services/kubelet-agent/runtimes/cri/probes/container_probes.h"

namespace pinnace::kubelet_agent {

// Takes one run of a container through its lifecycle: the postStart hook, then the probes, and
// finally the preStop hook and the signals.
//
// The postStart hook runs unless the pod's status shows this run as running. So it runs at least
// once, and may run again if the agent restarts.
class ContainerLifecycle {
 public:
  ContainerLifecycle(const PodContext& context, const ContainerRun& run, ProbeTarget target);

  // Takes what the runtime now says of the run.
  void Update(const ContainerRun& run);
  RunNotes Notes() const;

  // Stops the container by `deadline`. The call may be repeated, to release a held signal or to
  // bring the deadline forward. However late the signal comes, a container gets two seconds between
  // SIGTERM and SIGKILL, unless `action.crash` is set.
  void Stop(const StopAction& action, absl::Time deadline);

 private:
  void RunPostStart(absl::Time started_at);
  void RunPreStop();
  void SignalIfDue();
  // Asks the runtime to send SIGTERM now, and SIGKILL when the grace period is over.
  void Signal();

  const PodContext& context_;
  const ProbeTarget target_;
  RunNotes notes_;
  bool exited_ = false;  // Whether Update() has seen that the run is over.
  std::optional<ContainerProbes> probes_;
  Handle hook_;  // The postStart or preStop hook that is running.

  std::optional<absl::Time> deadline_;  // Set once the container is being stopped.
  bool in_pre_stop_ = false;            // Whether the preStop hook is running.
  bool signal_held_ = false;            // Whether other containers are to exit first.
  bool crashing_ = false;               // Whether the stop skips the hook and the grace.
  std::optional<absl::Time> kill_at_;   // When SIGKILL comes. Set once SIGTERM has been asked for.
  Handle signal_;                       // The timer until Signal(), or its call to the runtime.
};

}  // namespace pinnace::kubelet_agent
