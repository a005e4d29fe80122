#include "services/kubelet-agent/runtimes/cri/probes/suspendable_prober.h"

#include <functional>
#include <utility>

namespace pinnace::kubelet_agent {

void SuspendableProber::Suspend() {
  suspended_ = true;
  for (auto& [id, pending] : pending_) {
    if (pending.is_hook) {
      pending.met_suspension = true;
    } else {
      pending.attempt.reset();
    }
  }
}

void SuspendableProber::Resume() {
  suspended_ = false;
  for (auto& [id, pending] : pending_) {
    if (!pending.attempt) AttemptUnlessSuspended(id, pending);
  }
}

Handle SuspendableProber::Probe(const ProbeTarget& target, const v1::Probe& probe, OnDone on_done) {
  auto begin = [this, target, probe](OnDone on_end) {
    return inner_.Probe(target, probe, std::move(on_end));
  };
  return Add({.begin = std::move(begin), .on_done = std::move(on_done)});
}

Handle SuspendableProber::RunHook(const ProbeTarget& target, const v1::LifecycleHandler& hook,
                                  absl::Duration timeout, OnDone on_done) {
  auto begin = [this, target, hook, timeout](OnDone on_end) {
    return inner_.RunHook(target, hook, timeout, std::move(on_end));
  };
  return Add({.begin = std::move(begin), .on_done = std::move(on_done), .is_hook = true});
}

Handle SuspendableProber::Add(Pending pending) {
  ++last_id_;
  const int64_t id = last_id_;
  pending_[id] = std::move(pending);
  AttemptUnlessSuspended(id, pending_[id]);
  return Handle([this, id] { pending_.erase(id); });
}

void SuspendableProber::AttemptUnlessSuspended(int64_t id, Pending& pending) {
  if (suspended_) return;
  pending.met_suspension = false;
  pending.attempt = pending.begin(std::bind_front(&SuspendableProber::OnEnd, this, id));
}

void SuspendableProber::OnEnd(int64_t id, absl::Status result) {
  Pending& pending = pending_.at(id);
  if (pending.met_suspension && absl::IsUnavailable(result)) {
    pending.attempt.reset();
    AttemptUnlessSuspended(id, pending);
    return;
  }
  auto ended = pending_.extract(id);
  ended.mapped().on_done(std::move(result));
}

}  // namespace pinnace::kubelet_agent
