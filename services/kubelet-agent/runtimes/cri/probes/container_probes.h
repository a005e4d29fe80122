#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/time/time.h>

#include "libs/base/environment.h"
#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/cri/probes/prober.h"

namespace pinnace::kubelet_agent {

// What a container's probes have found so far.
struct ProbeResults {
  // A startup or liveness probe has failed often enough for the container to be killed.
  struct Failure {
    std::string probe;                    // "liveness" or "startup"
    std::optional<absl::Duration> grace;  // The probe's own, if it has one.
  };

  bool started = false;
  bool ready = false;
  std::optional<Failure> failure;
};

// Runs the startup, readiness and liveness probes of one run of a container, for as long as it
// lives. The readiness and liveness probes begin once the startup probe has passed.
//
// A startup or liveness probe first runs after its initial delay or its period, whichever is
// longer, so a container always has failureThreshold periods. A readiness probe first runs after
// its initial delay or a second. An attempt that outlasts the period puts the next one off, and an
// attempt that could not be made counts as neither a success nor a failure.
class ContainerProbes {
 public:
  // `known` is what the pod's status says of this run, so that a restarted agent takes nothing out
  // of service. `listener` hears of each change in the results and of each failed probe, and must
  // outlive this object.
  ContainerProbes(Environment env, Prober& prober, ProbeTarget target, absl::Time started_at,
                  ProbeResults known, PodListener& listener);
  ~ContainerProbes();

  const ProbeResults& results() const;
  // Ends the startup and liveness probes, as only readiness matters to a container that is
  // stopping.
  void OnStopping();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::kubelet_agent
