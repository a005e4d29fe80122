#pragma once

#include <optional>
#include <string>

#include "services/kubelet-agent/runtimes/cri/pod_context.h"
#include "services/kubelet-agent/runtimes/cri/pod_plan.h"
#include "services/kubelet-agent/runtimes/cri/probes/container_probes.h"

namespace pinnace::kubelet_agent {

// Looks after one run of a container: its postStart hook, then its probes, and at last its preStop
// hook and its signals.
//
// The postStart hook runs unless the pod's status shows this run as past it, so at least once.
class ContainerLifecycle {
 public:
  ContainerLifecycle(const PodContext& context, const ContainerRun& run, ProbeTarget target);

  // Takes note of what the runtime now says of the run.
  void Update(const ContainerRun& run);
  RunNotes Notes() const;

  // May be repeated, to let the signal go or to bring the deadline forward. However late the hook
  // or the order makes it, a container gets two seconds between SIGTERM and SIGKILL, unless it is
  // to crash.
  void Stop(const StopAction& action, absl::Time deadline);

 private:
  void RunPostStart(absl::Time started_at);
  void RunPreStop();
  void SignalIfDue();
  void Signal();

  const PodContext& context_;
  const ProbeTarget target_;
  RunNotes notes_;
  bool exited_ = false;
  std::optional<ContainerProbes> probes_;
  Handle hook_;

  std::optional<absl::Time> deadline_;  // Set once it is being stopped.
  bool in_pre_stop_ = false;
  bool signal_held_ = false;
  bool crashing_ = false;
  std::optional<absl::Time> kill_at_;  // Set once it has been signalled.
  Handle signal_;                      // The wait for it, or the call.
};

}  // namespace pinnace::kubelet_agent
