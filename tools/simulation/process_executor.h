#pragma once

#include <memory>
#include <utility>

#include "libs/base/virtual_time.h"

namespace pinnace::simulation {

// The executor of one simulated process. When it is destroyed, the tasks that were given to
// it never run, just as when a real process is killed.
class ProcessExecutor final : public Executor {
 public:
  explicit ProcessExecutor(VirtualTime& time) : time_(time) {}

  Environment environment() { return {*this, time_, time_.environment().random}; }

  void Post(Task task) override { time_.Post(WhileAlive(std::move(task))); }
  Timer RunAfter(absl::Duration delay, Task task) override {
    return time_.RunAfter(delay, WhileAlive(std::move(task)));
  }

 private:
  Task WhileAlive(Task task) const {
    return [life = std::weak_ptr(life_), task = std::move(task)]() mutable {
      if (!life.expired()) task();
    };
  }

  VirtualTime& time_;
  const std::shared_ptr<bool> life_ = std::make_shared<bool>();
};

}  // namespace pinnace::simulation
