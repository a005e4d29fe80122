#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>

#include "libs/base/executor.h"

// Code outside libs/rpc should include neither this header nor gRPC's.
namespace pinnace {

// A completion queue and the one thread that serves it. All of a channel's or a server's state
// belongs to that thread, so it needs no locks.
//
//   stream.Read(&buffer, loop.Tag([](bool ok) { ... }));
//
// gRPC's callback API would be shorter, but in 1.51 its threads sleep for 100 ms after each idle
// second, and a call that arrives meanwhile waits.
class CompletionLoop {
 public:
  using Completion = absl::AnyInvocable<void(bool ok)>;

  explicit CompletionLoop(std::unique_ptr<grpc::CompletionQueue> queue);
  ~CompletionLoop() { Stop(); }

  grpc::CompletionQueue* queue() { return queue_.get(); }

  // Returns a tag for a gRPC operation. `completion` runs when the queue returns that tag. Call
  // this on the loop's thread.
  void* Tag(Completion completion);
  // Frees a tag that gRPC will never return. Call this on the loop's thread.
  void Discard(void* tag);

  // Runs `task` on the loop's thread, and at once if called there. After Stop(), drops the task.
  void Dispatch(Task task);

  // Waits for the tasks given so far, and for every tag to come back. Do not call this on the
  // loop's thread.
  void Stop();

 private:
  void Run();
  void RunTasks();

  const std::unique_ptr<grpc::CompletionQueue> queue_;
  // `open_tags_` and `draining_` belong to the loop's thread.
  size_t open_tags_ = 0;   // The tags that have been neither returned nor discarded.
  bool draining_ = false;  // Whether the loop ends when `open_tags_` reaches 0.

  std::mutex mutex_;         // Guards `tasks_`, `wake_` and `stopped_`.
  std::vector<Task> tasks_;  // While this is not empty, `wake_` is set.
  grpc::Alarm wake_;
  bool stopped_ = false;  // Whether the queue has been shut down.

  std::thread thread_;
};

}  // namespace pinnace
