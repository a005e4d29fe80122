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

// Ends an attempt. It may be called from inside it.
using OnApplied = absl::AnyInvocable<void(absl::Status)>;

// Brings something outside the process to the state last wanted, one attempt at a time.
//
//   Reconciler<std::string> rules(executor, "load the rules", absl::Seconds(30), Load);
//   rules.SetDesired("a"); rules.SetDesired("b");  // Load("b") runs once.
//
// Nothing is done before the first SetDesired(). A failure is retried with a backoff, and a success
// is repeated after `recheck`, in case something else has undone it.
template <typename State>
class Reconciler {
 public:
  // The state lasts until the attempt ends. An attempt must not outlive the Reconciler.
  using Apply = absl::AnyInvocable<void(const State&, OnApplied)>;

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
  void AttemptAfter(absl::Duration delay) {
    next_ = executor_.RunAfter(delay, [this] {
      applying_ = desired_;
      apply_(*applying_, [this](const absl::Status& status) { OnEnd(status); });
    });
  }

  void OnEnd(const absl::Status& status) {
    if (!status.ok() && status != last_) {
      Log(LogLevel::kWarning, "cannot ", job_, ": ", status.message());
    }
    last_ = status;
    failures_ = status.ok() ? 0 : failures_ + 1;
    const bool outdated = std::exchange(applying_, std::nullopt) != desired_;
    if (outdated) return AttemptAfter(absl::ZeroDuration());
    AttemptAfter(status.ok() ? recheck_
                             : Backoff{absl::Milliseconds(50), recheck_}.After(failures_));
  }

  Executor& executor_;
  const std::string job_;
  const absl::Duration recheck_;
  Apply apply_;
  std::optional<State> desired_;
  std::optional<State> applying_;
  absl::Status last_;
  int failures_ = 0;
  Timer next_;
};

}  // namespace pinnace::kubelet_agent
