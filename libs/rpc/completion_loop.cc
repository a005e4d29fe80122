#include "libs/rpc/completion_loop.h"

#include <utility>

#include <grpc/support/time.h>

namespace pinnace {
namespace {

thread_local const CompletionLoop* current_loop = nullptr;

}  // namespace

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
      stopped_ = tasks_.empty();  // A task queued meanwhile postpones the shutdown.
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
