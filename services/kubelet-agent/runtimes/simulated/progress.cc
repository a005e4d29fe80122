#include "services/kubelet-agent/runtimes/simulated/progress.h"

#include <algorithm>

#include "libs/base/backoff.h"
#include "libs/object/times.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr int kKilledBySigkill = 137;
constexpr int kKilledBySigterm = 143;
constexpr int kLostWithNode = 255;  // As containerd reports it.

constexpr absl::Duration kTimeToBoot = absl::Seconds(1);

// The kubelet's back-off: the first restart is at once, and so is a restart after a run of ten
// minutes.
constexpr Backoff kRestart{absl::Seconds(10), absl::Minutes(5)};
constexpr absl::Duration kStableRun = absl::Minutes(10);

Progress::Exit ExitOf(const v1::ContainerStateTerminated& exit) {
  return {.started = FromTimestamp(exit.started_at()),
          .finished = FromTimestamp(exit.finished_at()),
          .code = exit.exit_code(),
          .with_node = exit.reason() == kLostWithNodeReason};
}

}  // namespace

Progress Progress::FromStatus(const v1::PodStatus& status, absl::Time now) {
  Progress progress{.since = status.has_start_time() ? FromTimestamp(status.start_time()) : now};
  progress.initialized = progress.since;
  for (const v1::ContainerStatus& init : status.init_container_statuses()) {
    const bool has_completed = init.ready() && init.state().has_terminated();
    if (!has_completed || init.restart_count() == 0) continue;
    progress.initialized = FromTimestamp(init.state().terminated().started_at());
    progress.init_restarts = init.restart_count();
  }
  if (status.container_statuses().empty()) return progress;
  const v1::ContainerStatus& container = status.container_statuses(0);
  progress.restarts = container.restart_count();
  if (container.last_state().has_terminated()) {
    const Exit exit = ExitOf(container.last_state().terminated());
    progress.last_exit = exit;
    progress.state = State::kBackingOff;
    progress.since = exit.finished;
  }
  if (container.state().has_running()) {
    progress.state = State::kRunning;
    progress.since = FromTimestamp(container.state().running().started_at());
  }
  return progress;
}

Progress Progress::AfterBoot(const v1::PodStatus& status, absl::Time booted, bool restart,
                             absl::Time now) {
  Progress progress = FromStatus(status, now);
  const absl::Time up = booted + kTimeToBoot;
  if (!status.container_statuses().empty()) {
    // Only a pod that waits to run after a reboot shows its exit as its state.
    const v1::ContainerState& state = status.container_statuses(0).state();
    if (state.has_terminated()) {
      progress.last_exit = ExitOf(state.terminated());
      progress.state = State::kRebooting;
      progress.since = up;
    }
  }
  if (progress.state == State::kCreating) progress.since = std::max(progress.since, up);
  if (progress.since > booted) return progress;

  if (progress.state == State::kRunning) {
    progress.last_exit = {
        .started = progress.since, .finished = booted, .code = kLostWithNode, .with_node = true};
  }
  progress.state = restart ? State::kRebooting : State::kEnded;
  progress.since = up;
  return progress;
}

absl::Time Progress::NextChange(const Script& script) const {
  switch (state) {
    case State::kCreating:
    case State::kRebooting:
      return since + script.start_delay;
    case State::kRunning:
      return since + script.run_for;
    case State::kBackingOff:
      return since + RestartDelay();
    case State::kEnded:
      break;
  }
  return absl::InfiniteFuture();
}

void Progress::Advance(const Script& script, absl::Time now) {
  // Changes happen when they are noticed, so a long absence does not replay every crash in it.
  while (NextChange(script) <= now) {
    if (state == State::kRunning) {
      last_exit = {since, now, script.exit_code};
      state = script.restarts ? State::kBackingOff : State::kEnded;
    } else {
      if (state != State::kCreating) ++restarts;
      if (state == State::kRebooting) {
        initialized = now;
        ++init_restarts;
      }
      state = State::kRunning;
    }
    since = now;
  }
}

void Progress::Terminate(absl::Time now) {
  if (state == State::kRunning) last_exit = {since, now, kKilledBySigterm};
  if (state == State::kCreating) last_exit = {now, now, kKilledBySigterm};
  state = State::kEnded;
}

void Progress::Crash(bool restart, absl::Time now) {
  if (state != State::kRunning) return;
  last_exit = {since, now, kKilledBySigkill};
  state = restart ? State::kBackingOff : State::kEnded;
  since = now;
}

absl::Duration Progress::RestartDelay() const {
  const bool was_stable = last_exit && last_exit->finished - last_exit->started >= kStableRun;
  const absl::Duration delay = was_stable ? absl::ZeroDuration() : kRestart.After(restarts);
  // A killed container stays down for a second, much as on a real node, so that the kill shows.
  const bool killed = last_exit && last_exit->code == kKilledBySigkill;
  return killed ? std::max(delay, absl::Seconds(1)) : delay;
}

}  // namespace pinnace::kubelet_agent
