#include "libs/rpc/completion_loop.h"

#include <utility>

#include <absl/synchronization/mutex.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>

#include "libs/base/log.h"

namespace pinnace {
namespace {

thread_local const CompletionLoop* current_loop = nullptr;

}  // namespace

void PrepareGrpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    gpr_set_log_function(
        [](gpr_log_func_args* entry) { Log(LogLevel::kDebug, "gRPC: ", entry->message); });
    // Debian builds Abseil for debugging, which checks the order of every lock that gRPC takes.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // grpc_shutdown() is never called, because stopping gRPC's threads would only delay the exit.
    grpc_init();
  });
}

grpc::ByteBuffer ToBuffer(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owned->data(), owned->size(), [](void* text) { delete static_cast<std::string*>(text); },
      owned);
  return {&slice, 1};
}

std::string FromBuffer(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  if (!buffer.Dump(&slices).ok()) return bytes;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return bytes;
}

CompletionLoop::CompletionLoop(std::unique_ptr<grpc::CompletionQueue> queue)
    : queue_(std::move(queue)), thread_([this] { Run(); }) {}

void* CompletionLoop::Tag(Completion completion) {
  ++open_tags_;
  return new Completion(std::move(completion));
}

void CompletionLoop::Discard(void* tag) {
  --open_tags_;
  delete static_cast<Completion*>(tag);
}

void CompletionLoop::Dispatch(Task task) {
  if (current_loop == this) {
    task();
    return;
  }
  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  if (tasks_.empty()) wake_.Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC), &wake_);
  tasks_.push_back(std::move(task));
}

void CompletionLoop::Stop() {
  if (!thread_.joinable()) return;
  Dispatch([this] { draining_ = true; });
  thread_.join();
}

void CompletionLoop::Run() {
  current_loop = this;
  void* tag = nullptr;
  bool ok = false;
  while (queue_->Next(&tag, &ok)) {
    if (tag == &wake_) {
      RunTasks();
    } else {
      (*static_cast<Completion*>(tag))(ok);
      Discard(tag);
    }
    if (draining_ && open_tags_ == 0) {
      const std::lock_guard lock(mutex_);
      stopped_ = tasks_.empty();
      if (stopped_) queue_->Shutdown();
    }
  }
}

void CompletionLoop::RunTasks() {
  std::vector<Task> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(tasks_);
  }
  for (Task& task : tasks) {
    task();
    task = nullptr;  // Frees what the task holds before the next one runs.
  }
}

}  // namespace pinnace
