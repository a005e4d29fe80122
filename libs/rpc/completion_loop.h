#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/support/byte_buffer.h>

#include "libs/base/executor.h"

// What the channel and the server share. Nothing else should include this, or gRPC's headers.
namespace pinnace {

// Sets gRPC up for this process, once: its log goes to ours, at the debug level.
void PrepareGrpc();

grpc::ByteBuffer ToBuffer(std::string bytes);
std::string FromBuffer(const grpc::ByteBuffer& buffer);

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

  // These two are for the loop's thread. A tag that gRPC will never return must be discarded.
  void* Tag(Completion completion);
  void Discard(void* tag);

  // Runs `task` on the loop's thread: at once if this is it. After Stop(), drops it.
  void Dispatch(Task task);

  // Waits for the tasks given so far, and for every tag to come back. Not for the loop's thread.
  void Stop();

 private:
  void Run();
  void RunTasks();

  const std::unique_ptr<grpc::CompletionQueue> queue_;
  size_t open_tags_ = 0;
  bool draining_ = false;

  std::mutex mutex_;
  std::vector<Task> tasks_;  // While it is not empty, `wake_` is set.
  grpc::Alarm wake_;
  bool stopped_ = false;

  std::thread thread_;
};

}  // namespace pinnace
