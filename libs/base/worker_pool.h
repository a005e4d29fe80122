#pragma once

#include <cstddef>
#include <memory>

#include <absl/time/time.h>

#include "libs/base/executor.h"

namespace pinnace {

struct WorkerPoolOptions {
  // While this many tasks are running, further ones wait, and then start in order.
  size_t max_threads = 64;
  // A thread that is idle for this long ends, unless it is the last one.
  absl::Duration idle_timeout = absl::Seconds(10);
};

// Threads for work that may be slow, and so must not be done on a core.
//
//   pool.Post([&core, input] { core.Post([output = Compute(input)] { Use(output); }); });
//
// A task does not wait behind another: it gets the thread that has been idle for the shortest time,
// or else a new one. A pool that has had no task has no thread. The threads have a lower priority
// than the thread that made the pool, so that a busy pool leaves the processor to the core.
class WorkerPool {
 public:
  // Each thread's stack has this size, whatever the process's limits say.
  static constexpr size_t kStackBytes = size_t{8} << 20;
  // How much the threads add to the nice value. This leaves each a tenth of the core's share.
  static constexpr int kAddedNiceness = 10;

  explicit WorkerPool(WorkerPoolOptions options = {});
  // Waits for the tasks that have been posted.
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  // Runs `task` on one of the threads. Any thread may call this. If the system allows the pool no
  // thread at all, the task runs inside this call.
  void Post(Task task);

  // How many threads there are now, busy or idle.
  size_t threads() const;

 private:
  class Shared;
  const std::shared_ptr<Shared> shared_;
};

}  // namespace pinnace
