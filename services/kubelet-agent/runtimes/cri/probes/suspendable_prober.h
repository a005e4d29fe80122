#pragma once

#include <cstdint>
#include <map>

#include "services/kubelet-agent/runtimes/cri/probes/prober.h"

namespace pinnace {

// A prober for containers that may be frozen. While it is suspended no probe ends, and each one
// that was under way or has been asked for is made afresh when it resumes. Hooks are passed on.
class SuspendableProber final : public Prober {
 public:
  explicit SuspendableProber(Prober& inner) : inner_(inner) {}

  void Suspend();
  void Resume();

  Handle Probe(const ProbeTarget& target, const v1::Probe& probe, OnDone on_done) override;
  Handle RunHook(const ProbeTarget& target, const v1::LifecycleHandler& hook,
                 absl::Duration timeout, OnDone on_done) override;

 private:
  struct Pending {
    ProbeTarget target;
    v1::Probe probe;
    OnDone on_done;
    Handle attempt;
  };

  void Attempt(int64_t id, Pending& pending);

  Prober& inner_;
  bool suspended_ = false;
  int64_t last_id_ = 0;
  std::map<int64_t, Pending> pending_;
};

}  // namespace pinnace
