#pragma once

#include <functional>
#include <utility>

#include "libs/base/executor.h"
#include "libs/base/lifetime.h"

namespace pinnace::api_server {

// Runs a task on some thread other than the core's, at a time when it delays no other task.
using PostToWorker = std::function<void(Task)>;

// Does the core's slow work, so that a costly CEL rule or a long list to convert cannot stall the
// nodes' leases. The work must be a pure function of inputs that do not change meanwhile.
//
//   worker.Run([object] { return Validate(*object); }, [this](FieldErrors errors) { ... });
class Worker {
 public:
  // If `post` is null, as on virtual time, the work is a task of the core.
  Worker(Executor& core, PostToWorker post) : core_(core), post_(std::move(post)) {}

  // Runs `work()` on the worker, and then `then(result)` on the core, unless this Worker has been
  // destroyed. Both are destroyed on the core.
  template <typename Work, typename Then>
  void Run(Work work, Then then) {
    Task task = [&core = core_, work = std::move(work),
                 then = lifetime_.Guard(std::move(then))]() mutable {
      auto result = work();
      core.Post([work = std::move(work), then = std::move(then),
                 result = std::move(result)]() mutable { then(std::move(result)); });
    };
    if (post_) {
      post_(std::move(task));
    } else {
      core_.Post(lifetime_.Guard(std::move(task)));
    }
  }

 private:
  Executor& core_;
  const PostToWorker post_;
  Lifetime lifetime_;
};

}  // namespace pinnace::api_server
