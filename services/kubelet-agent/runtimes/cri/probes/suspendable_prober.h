#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "services/kubelet-agent/runtimes/cri/probes/prober.h"

namespace pinnace::kubelet_agent {

// A prober for containers that may be frozen. While it is suspended no probe ends, and each one
// that was under way or has been asked for is made afresh when it resumes.
//
// A hook may have side effects, so one that is under way is not restarted. But the runtime refuses
// to run a command in a frozen container. So a hook that overlapped a suspension and could not be
// run at all is tried again afterwards.
class SuspendableProber final : public Prober {
 public:
  explicit SuspendableProber(Prober& inner) : inner_(inner) {}

  void Suspend();
  void Resume();

  Handle Probe(const ProbeTarget& target, const v1::Probe& probe, OnDone on_done) override;
  Handle RunHook(const ProbeTarget& target, const v1::LifecycleHandler& hook,
                 absl::Duration timeout, OnDone on_done) override;

 private:
  // A probe or a hook whose result has not been reported yet.
  struct Pending {
    absl::AnyInvocable<Handle(OnDone)> begin;  // Begins an attempt with the inner prober.
    OnDone on_done;
    bool is_hook = false;
    std::optional<Handle> attempt;  // Absent while it waits for Resume().
    bool met_suspension = false;    // Whether a suspension overlapped the attempt.
  };

  Handle Add(Pending pending);
  void AttemptUnlessSuspended(int64_t id, Pending& pending);
  void OnEnd(int64_t id, absl::Status result);

  Prober& inner_;
  bool suspended_ = false;
  int64_t last_id_ = 0;
  std::map<int64_t, Pending> pending_;
};

}  // namespace pinnace::kubelet_agent
