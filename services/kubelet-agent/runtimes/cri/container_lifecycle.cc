#include "services/kubelet-agent/runtimes/cri/container_lifecycle.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kMinGrace = absl::Seconds(2);
constexpr absl::Duration kSignalRetry = absl::Seconds(1);
// How long the runtime may take to answer a stop, beyond the grace period.
constexpr absl::Duration kStopCallSlack = absl::Minutes(2);
// The kubelet sets no limit on a hook or a grace period. This one only keeps deadlines finite.
constexpr absl::Duration kLongestWait = absl::Hours(24 * 365);

// Returns the probe results in the pod's status, if the status shows this run as running.
std::optional<ProbeResults> StoredProbeResults(const v1::PodStatus& status, const std::string& id) {
  for (const auto* list : {&status.init_container_statuses(), &status.container_statuses()}) {
    for (const v1::ContainerStatus& stored : *list) {
      if (stored.container_id() == kContainerIdPrefix + id && stored.state().has_running()) {
        return ProbeResults{.started = stored.started(), .ready = stored.ready()};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

ContainerLifecycle::ContainerLifecycle(const PodContext& context, const ContainerRun& run,
                                       ProbeTarget target)
    : context_(context), target_(std::move(target)) {
  if (!run.alive()) return;
  const absl::Time started_at = absl::FromUnixNanos(run.status.started_at());
  const std::optional<ProbeResults> stored = StoredProbeResults(context.pod.status(), run.id());
  if (!stored && target_.container.lifecycle().has_post_start()) {
    RunPostStart(started_at);
  } else {
    probes_.emplace(context.env, context.prober, target_, started_at,
                    stored.value_or(ProbeResults()), context.listener);
  }
}

void ContainerLifecycle::Update(const ContainerRun& run) {
  if (run.alive() || exited_) return;
  exited_ = true;
  probes_.reset();
  hook_.Cancel();
  signal_.Cancel();
  notes_.termination_message = context_.setup.TerminationMessage(target_.container, run.status);
}

RunNotes ContainerLifecycle::Notes() const {
  RunNotes notes = notes_;
  if (probes_) notes.probe_results = probes_->results();
  return notes;
}

void ContainerLifecycle::RunPostStart(absl::Time started_at) {
  notes_.post_start = RunNotes::Hook::kRunning;
  const auto on_done = [this, started_at](const absl::Status& result) {
    notes_.post_start = result.ok() ? RunNotes::Hook::kDone : RunNotes::Hook::kFailed;
    if (result.ok()) {
      probes_.emplace(context_.env, context_.prober, target_, started_at, ProbeResults(),
                      context_.listener);
    } else {
      context_.Warning("FailedPostStartHook",
                       absl::StrCat("PostStartHook failed: ", result.message()));
    }
    context_.listener.on_change();
  };
  hook_ = context_.prober.RunHook(target_, target_.container.lifecycle().post_start(), kLongestWait,
                                  on_done);
}

void ContainerLifecycle::Stop(const StopAction& action, absl::Time deadline) {
  const bool is_first_call = !deadline_;
  const absl::Time latest_allowed = context_.env.clock.Now() + kLongestWait;
  deadline_ = std::min({deadline, deadline_.value_or(deadline), latest_allowed});
  signal_held_ = action.hold_signal;
  if (action.replace) notes_.to_be_replaced = true;
  if (is_first_call) {
    context_.Normal("Killing", action.why);
    if (probes_) probes_->OnStopping();
    hook_.Cancel();
    crashing_ = action.crash;
    if (!crashing_) RunPreStop();
  }
  SignalIfDue();
}

void ContainerLifecycle::RunPreStop() {
  const v1::Lifecycle& hooks = target_.container.lifecycle();
  const absl::Duration left = *deadline_ - context_.env.clock.Now();
  if (!hooks.has_pre_stop() || left <= absl::ZeroDuration()) return;
  in_pre_stop_ = true;
  hook_ = context_.prober.RunHook(target_, hooks.pre_stop(), left, [this](absl::Status result) {
    if (!result.ok()) {
      context_.Warning("FailedPreStopHook", absl::StrCat("PreStopHook failed: ", result.message()));
    }
    in_pre_stop_ = false;
    SignalIfDue();
  });
}

void ContainerLifecycle::SignalIfDue() {
  const absl::Time now = context_.env.clock.Now();
  if (kill_at_) {
    // The runtime counts in whole seconds, so it is asked again only if that saves more than one.
    const absl::Time earliest_kill = std::max(*deadline_, now + kMinGrace);
    if (earliest_kill + absl::Seconds(1) < *kill_at_) Signal();
  } else if (in_pre_stop_ || signal_held_) {
    signal_ = context_.env.executor.RunAfter(*deadline_ - now, [this] { Signal(); });
  } else {
    Signal();
  }
}

void ContainerLifecycle::Signal() {
  const absl::Time now = context_.env.clock.Now();
  const absl::Duration grace =
      crashing_ ? absl::ZeroDuration()
                : absl::Ceil(std::max(*deadline_ - now, kMinGrace), absl::Seconds(1));
  kill_at_ = now + grace;
  cri::StopContainerRequest request;
  request.set_container_id(target_.container_id);
  request.set_timeout(absl::ToInt64Seconds(grace));
  const auto on_reply = [this](const absl::StatusOr<cri::StopContainerResponse>& stopped) {
    if (stopped.ok() || absl::IsNotFound(stopped.status())) {
      signal_ = context_.pleg.Relist([] {});
      return;
    }
    context_.Warning("FailedKillPod",
                     absl::StrCat("error killing pod: ", stopped.status().message()));
    signal_ = context_.env.executor.RunAfter(kSignalRetry, [this] { Signal(); });
  };
  signal_ =
      context_.cri.Call<cri::StopContainerResponse>(request, on_reply, grace + kStopCallSlack);
}

}  // namespace pinnace::kubelet_agent
