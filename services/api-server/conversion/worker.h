#pragma once

#include <functional>
#include <memory>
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
    // Only this pointer crosses the threads, since moving a lambda may copy what it has captured.
    auto job = std::make_unique<std::pair<Work, Then>>(std::move(work), std::move(then));
    auto finish = lifetime_.Guard(
        [](const auto& finished, auto result) { finished->second(std::move(result)); });
    Task task = [&core = core_, job = std::move(job), finish = std::move(finish)]() mutable {
      auto result = job->first();
      core.Post([job = std::move(job), finish = std::move(finish),
                 result = std::move(result)]() mutable { finish(job, std::move(result)); });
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
