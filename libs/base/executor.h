#pragma once

#include <utility>

#include <absl/functional/any_invocable.h>
#include <absl/time/time.h>

namespace pinnace {

using Task = absl::AnyInvocable<void()>;

// Owns something that goes on in the background, such as a timer or a watch. Destroying or
// replacing the handle cancels that activity, after which none of its callbacks runs. Cancelling is
// safe from inside one of those callbacks.
class [[nodiscard]] Handle {
 public:
  Handle() = default;
  explicit Handle(Task cancel) : cancel_(std::move(cancel)) {}
  Handle(Handle&& other) noexcept : cancel_(std::exchange(other.cancel_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    Task adopted = std::exchange(other.cancel_, nullptr);
    Task cancel_former = std::exchange(cancel_, std::move(adopted));
    if (cancel_former) cancel_former();
    return *this;
  }
  ~Handle() { Cancel(); }

  void Cancel() {
    Task cancel = std::exchange(cancel_, nullptr);
    if (cancel) cancel();
  }

 private:
  Task cancel_;
};

using Timer = Handle;

// Runs a core's tasks, one at a time.
//
//   deadline_ = executor.RunAfter(absl::Seconds(4), [this] { GiveUp(); });
//
// A core lives as long as its executor runs, so a task may hold a plain pointer to it.
class Executor {
 public:
  virtual ~Executor() = default;

  // Runs `task` after those already posted, never from inside this call. This is the only method
  // that another thread may call.
  virtual void Post(Task task) = 0;

  // Runs `task` once `delay` has passed, unless the timer is dropped first. Setting the wall clock
  // does not move the timer.
  virtual Timer RunAfter(absl::Duration delay, Task task) = 0;
};

}  // namespace pinnace
