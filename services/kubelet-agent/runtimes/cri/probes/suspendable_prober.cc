#include "services/kubelet-agent/runtimes/cri/probes/suspendable_prober.h"

#include <utility>

namespace pinnace {

void SuspendableProber::Suspend() {
  suspended_ = true;
  for (auto& [id, pending] : pending_) pending.attempt.Cancel();
}

void SuspendableProber::Resume() {
  if (!std::exchange(suspended_, false)) return;
  for (auto& [id, pending] : pending_) Attempt(id, pending);
}

Handle SuspendableProber::Probe(const ProbeTarget& target, const v1::Probe& probe, OnDone on_done) {
  const int64_t id = ++last_id_;
  Pending& pending = pending_[id] = {target, probe, std::move(on_done)};
  if (!suspended_) Attempt(id, pending);
  return Handle([this, id] { pending_.erase(id); });
}

Handle SuspendableProber::RunHook(const ProbeTarget& target, const v1::LifecycleHandler& hook,
                                  absl::Duration timeout, OnDone on_done) {
  return inner_.RunHook(target, hook, timeout, std::move(on_done));
}

void SuspendableProber::Attempt(int64_t id, Pending& pending) {
  pending.attempt = inner_.Probe(pending.target, pending.probe, [this, id](absl::Status result) {
    auto ended = pending_.extract(id);
    ended.mapped().on_done(std::move(result));
  });
}

}  // namespace pinnace
