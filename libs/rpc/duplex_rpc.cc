#include "libs/rpc/duplex_rpc.h"

#include <mutex>
#include <utility>

#include <grpcpp/channel.h>

#include "libs/rpc/grpc_support.h"

namespace pinnace {
namespace {

using NextReply = absl::StatusOr<std::optional<std::string>>;

// Posts callbacks from the channel's thread to a call's executor, and drops them once the call is
// destroyed.
class CallbackQueue {
 public:
  explicit CallbackQueue(Executor& executor) : executor_(&executor) {}

  static void Post(const std::shared_ptr<CallbackQueue>& queue, Task task) {
    const std::lock_guard lock(queue->mutex_);
    if (queue->executor_ == nullptr) return;
    queue->executor_->Post([queue, task = std::move(task)]() mutable {
      // Close() runs on this same thread, so `executor_` can be read without the lock.
      if (queue->executor_ != nullptr) task();
    });
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    executor_ = nullptr;
  }

 private:
  std::mutex mutex_;
  Executor* executor_;  // Null once the queue is closed.
};

// The half of a DuplexCall that lives on its executor. It keeps the user's callbacks there, so that
// whatever they own is never touched or destroyed on the channel's thread.
class ExecutorSideCall final : public DuplexCall {
 public:
  ExecutorSideCall(Executor& executor, std::shared_ptr<DuplexRpc> rpc, Handle open)
      : callbacks_(std::make_shared<CallbackQueue>(executor)),
        rpc_(std::move(rpc)),
        open_(std::move(open)) {}
  ~ExecutorSideCall() override { callbacks_->Close(); }

  void Read(OnRead on_read) override {
    on_read_ = std::move(on_read);
    OnRead deliver = [this, queue = callbacks_](NextReply next) {
      CallbackQueue::Post(queue, [this, next = std::move(next)]() mutable {
        OnRead callback = std::exchange(on_read_, nullptr);
        callback(std::move(next));
      });
    };
    rpc_->loop().Dispatch(
        [rpc = rpc_, deliver = std::move(deliver)]() mutable { rpc->Read(std::move(deliver)); });
  }

  void Write(std::string message, Task on_written) override {
    on_written_ = std::move(on_written);
    Task deliver = [this, queue = callbacks_] {
      CallbackQueue::Post(queue, [this] {
        Task callback = std::exchange(on_written_, nullptr);
        callback();
      });
    };
    rpc_->loop().Dispatch(
        [rpc = rpc_, message = std::move(message), deliver = std::move(deliver)]() mutable {
          rpc->Write(std::move(message), std::move(deliver));
        });
  }

  void EndWriting() override {
    rpc_->loop().Dispatch([rpc = rpc_] { rpc->EndWriting(); });
  }

 private:
  const std::shared_ptr<CallbackQueue> callbacks_;
  const std::shared_ptr<DuplexRpc> rpc_;
  const Handle open_;
  OnRead on_read_;
  Task on_written_;
};

}  // namespace

void DuplexRpc::Start(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
                      Translate translate) {
  translate_ = std::move(translate);
  stream_ = grpc::GenericStub(channel).PrepareCall(&context_, method, loop_.queue());
  // If the start fails, the first read fails too, and then fetches the call's status.
  stream_->StartCall(Then([this](bool started) {
    started_ = true;
    writable_ = started;
  }));
}

void DuplexRpc::Read(DuplexCall::OnRead on_read) {
  on_read_ = std::move(on_read);
  Advance();
}

void DuplexRpc::Write(std::string message, Task on_written) {
  outgoing_ = std::move(message);
  on_written_ = std::move(on_written);
  Advance();
}

void DuplexRpc::EndWriting() {
  end_wanted_ = true;
  Advance();
}

void DuplexRpc::Advance() {
  if (!started_) return;
  if (on_read_ && !reading_) ReadNext();
  if (writable_ && !outcome_ && (outgoing_ || end_wanted_)) WriteNext();
}

void DuplexRpc::ReadNext() {
  if (outcome_) {
    DeliverRead(outcome_->ok() ? NextReply(std::nullopt) : NextReply(*outcome_));
    return;
  }
  reading_ = true;
  stream_->Read(&incoming_, Then([this](bool received) {
    if (!received) {
      Finish();
      return;
    }
    reading_ = false;
    std::string message = FromBuffer(incoming_);
    incoming_.Clear();
    DeliverRead(std::optional(std::move(message)));
  }));
}

void DuplexRpc::DeliverRead(NextReply next) {
  DuplexCall::OnRead on_read = std::exchange(on_read_, nullptr);
  on_read(std::move(next));
}

void DuplexRpc::WriteNext() {
  writable_ = false;
  if (!outgoing_) {
    stream_->WritesDone(Then([](bool) {}));
    return;
  }
  const grpc::ByteBuffer message = ToBuffer(*std::move(outgoing_));
  outgoing_.reset();
  // gRPC also reports failure for a message that did arrive, if the server was quick to end the
  // call. So `on_written` runs either way, and the user goes on to a read, which says how the call
  // ended.
  stream_->Write(message, Then([this](bool written) {
                   writable_ = written;
                   Task on_written = std::exchange(on_written_, nullptr);
                   on_written();
                 }));
}

void DuplexRpc::Finish() {
  stream_->Finish(&status_, Then([this](bool) {
    reading_ = false;
    outcome_ = translate_(status_);
  }));
}

void* DuplexRpc::Then(CompletionLoop::Completion completion) {
  return loop_.Tag(
      [self = shared_from_this(), completion = std::move(completion)](bool ok) mutable {
        completion(ok);
        self->Advance();
      });
}

std::unique_ptr<DuplexCall> NewExecutorSideCall(Executor& executor, std::shared_ptr<DuplexRpc> rpc,
                                                Handle open) {
  return std::make_unique<ExecutorSideCall>(executor, std::move(rpc), std::move(open));
}

}  // namespace pinnace
