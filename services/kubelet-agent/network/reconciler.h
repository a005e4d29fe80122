#pragma once

#include <optional>
#include <string>
#include <utility>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include "libs/base/backoff.h"
#include "libs/base/executor.h"
#include "libs/base/log.h"

namespace pinnace::kubelet_agent {

// Reports how an attempt to apply a state has ended. It may be called before the call that began
// the attempt returns.
using OnApplied = absl::AnyInvocable<void(absl::Status)>;

// Brings something outside the process to the latest desired state, one attempt at a time.
//
//   Reconciler<std::string> rules(executor, "load the rules", absl::Seconds(30), Load);
//   rules.SetDesired("a"); rules.SetDesired("b");  // Load("b") runs once.
//
// Nothing is done before the first SetDesired(). A failure is retried with a back-off, and a
// success is repeated after `recheck`, in case something else has undone it.
template <typename State>
class Reconciler {
 public:
  // Makes one attempt. The reference to the state is valid until the attempt ends. An attempt must
  // not outlive the Reconciler.
  using Apply = absl::AnyInvocable<void(const State&, OnApplied)>;

  // `job` completes the warning "cannot ...".
  Reconciler(Executor& executor, std::string job, absl::Duration recheck, Apply apply)
      : executor_(executor), job_(std::move(job)), recheck_(recheck), apply_(std::move(apply)) {}
  Reconciler(const Reconciler&) = delete;
  Reconciler& operator=(const Reconciler&) = delete;

  void SetDesired(State state) {
    if (desired_ == state) return;
    desired_ = std::move(state);
    if (!applying_) AttemptAfter(absl::ZeroDuration());
  }

 private:
  static constexpr absl::Duration kFirstRetry = absl::Milliseconds(50);

  // Replaces the attempt that is scheduled, if there is one.
  void AttemptAfter(absl::Duration delay) {
    next_ = executor_.RunAfter(delay, [this] {
      applying_ = desired_;
      apply_(*applying_, [this](const absl::Status& status) { OnEnd(status); });
    });
  }

  void OnEnd(const absl::Status& status) {
    if (!status.ok() && status != last_status_) {
      Log(LogLevel::kWarning, "cannot ", job_, ": ", status.message());
    }
    last_status_ = status;
    failures_ = status.ok() ? 0 : failures_ + 1;
    const bool outdated = applying_ != desired_;
    applying_.reset();
    if (outdated) {
      AttemptAfter(absl::ZeroDuration());
    } else if (status.ok()) {
      AttemptAfter(recheck_);
    } else {
      AttemptAfter(Backoff{kFirstRetry, recheck_}.After(failures_));
    }
  }

  Executor& executor_;
  const std::string job_;
  const absl::Duration recheck_;
  Apply apply_;
  std::optional<State> desired_;
  std::optional<State> applying_;  // The state of the attempt that is under way.
  absl::Status last_status_;
  int failures_ = 0;  // How many attempts in a row have failed.
  Timer next_;
};

}  // namespace pinnace::kubelet_agent
