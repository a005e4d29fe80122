#include "libs/rpc/duplex_rpc.h"

#include <mutex>
#include <utility>

namespace pinnace {
namespace {

using NextReply = absl::StatusOr<std::optional<std::string>>;

// The way from the channel's thread back to a call's executor, for as long as the call exists.
class WayBack {
 public:
  explicit WayBack(Executor& executor) : executor_(&executor) {}

  static void Post(const std::shared_ptr<WayBack>& way, Task task) {
    const std::lock_guard lock(way->mutex_);
    if (way->executor_ == nullptr) return;
    way->executor_->Post([way, task = std::move(task)]() mutable {
      if (way->executor_ != nullptr) {
        task();  // Only this thread changes it.
      }
    });
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    executor_ = nullptr;
  }

 private:
  std::mutex mutex_;
  Executor* executor_;
};

// The user's callbacks never leave the executor, so neither does whatever they own.
class ExecutorSideCall final : public DuplexCall {
 public:
  ExecutorSideCall(Executor& executor, std::shared_ptr<DuplexRpc> rpc, Handle open)
      : way_(std::make_shared<WayBack>(executor)), rpc_(std::move(rpc)), open_(std::move(open)) {}
  ~ExecutorSideCall() override { way_->Close(); }

  void Read(OnRead on_read) override {
    on_read_ = std::move(on_read);
    OnRead deliver = [this, way = way_](NextReply next) {
      WayBack::Post(way, [this, next = std::move(next)]() mutable {
        std::exchange(on_read_, nullptr)(std::move(next));
      });
    };
    rpc_->loop().Dispatch(
        [rpc = rpc_, deliver = std::move(deliver)]() mutable { rpc->Read(std::move(deliver)); });
  }

  void Write(std::string message, Task on_written) override {
    on_written_ = std::move(on_written);
    Task deliver = [this, way = way_] {
      WayBack::Post(way, [this] { std::exchange(on_written_, nullptr)(); });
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
  const std::shared_ptr<WayBack> way_;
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
  // If the start fails, so does the first read, which then asks why.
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
    return std::exchange(on_read_,
                         nullptr)(outcome_->ok() ? NextReply(std::nullopt) : NextReply(*outcome_));
  }
  reading_ = true;
  stream_->Read(&incoming_, Then([this](bool received) {
    if (!received) return Finish();
    reading_ = false;
    std::string message = FromBuffer(incoming_);
    incoming_.Clear();
    std::exchange(on_read_, nullptr)(std::optional(std::move(message)));
  }));
}

void DuplexRpc::WriteNext() {
  writable_ = false;
  if (!outgoing_) {
    return stream_->WritesDone(Then([](bool) {}));
  }
  const grpc::ByteBuffer message = ToBuffer(*std::move(outgoing_));
  outgoing_.reset();
  // gRPC also reports failure for a message that did arrive, if the server was quick to end the
  // call. So the writer goes on to read, which says how the call ended.
  stream_->Write(message, Then([this](bool written) {
                   writable_ = written;
                   std::exchange(on_written_, nullptr)();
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

std::unique_ptr<DuplexCall> UseFrom(Executor& executor, std::shared_ptr<DuplexRpc> rpc,
                                    Handle open) {
  return std::make_unique<ExecutorSideCall>(executor, std::move(rpc), std::move(open));
}

}  // namespace pinnace
