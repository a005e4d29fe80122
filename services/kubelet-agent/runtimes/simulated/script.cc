#include "services/kubelet-agent/runtimes/simulated/script.h"

#include <algorithm>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/text.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr int kKilledBySigkill = 137;
constexpr int kKilledBySigterm = 143;
constexpr int kLostWithNode = 255;  // As containerd reports it.

constexpr absl::Duration kTimeToBoot = absl::Seconds(1);

// The first restart is at once. A run of ten minutes starts the count again.
constexpr Backoff kRestart{absl::Seconds(10), absl::Minutes(5)};
constexpr absl::Duration kStableRun = absl::Minutes(10);

bool ParseSpan(const std::string& text, absl::Duration& span) {
  return absl::ParseDuration(text, &span) && span >= absl::ZeroDuration();
}

bool ParseExitCode(const std::string& text, int& code) {
  return absl::SimpleAtoi(text, &code) && code >= 0 && code <= 255;
}

bool ParseBool(const std::string& text, bool& value) {
  value = text == "true";
  return value || text == "false";
}

Progress::Exit ExitOf(const v1::ContainerStateTerminated& exit) {
  return {.started = FromTimestamp(exit.started_at()),
          .finished = FromTimestamp(exit.finished_at()),
          .code = exit.exit_code(),
          .with_node = exit.reason() == kLostWithNodeReason};
}

}  // namespace

Script ScriptOf(const v1::Pod& pod) {
  Script script{.restarts = pod.spec().restart_policy() == "Always"};
  if (script.restarts) script.run_for = absl::InfiniteDuration();
  const auto& annotations = pod.metadata().annotations();
  if (annotations.empty()) return script;

  const auto read = [&]<typename T>(const char* key, T& value, auto parse, const char* wanted) {
    const auto found = annotations.find(key);
    if (found == annotations.end()) return;
    if (T parsed{}; parse(found->second, parsed)) {
      value = parsed;
    } else {
      script.complaints.push_back(absl::StrCat("annotation ", key, " is ignored: \"",
                                               Truncate(found->second, 64), "\" is not ", wanted));
    }
  };
  read(kStartDelayAnnotation, script.start_delay, ParseSpan, "a length of time, such as 5s");
  read(kRunForAnnotation, script.run_for, ParseSpan, "a length of time, such as 5s");
  read(kExitCodeAnnotation, script.exit_code, ParseExitCode, "a number from 0 to 255");
  read(kReadyAnnotation, script.ready, ParseBool, "true or false");
  return script;
}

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
  // One that was killed stays down for a second, much as on a real node, so that it is seen to be.
  const bool killed = last_exit && last_exit->code == kKilledBySigkill;
  return killed ? std::max(delay, absl::Seconds(1)) : delay;
}

}  // namespace pinnace::kubelet_agent
