#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>
#include <grpcpp/generic/generic_stub.h>

#include "libs/rpc/completion_loop.h"
#include "libs/rpc/duplex_call.h"

// What is behind Channel::Open. Only channel.cc should include this.
namespace pinnace {

// The half of a DuplexCall that lives on the channel's thread. What is asked of it before it has
// started waits until it has.
class DuplexRpc : public std::enable_shared_from_this<DuplexRpc> {
 public:
  using Translate = absl::AnyInvocable<absl::Status(const grpc::Status&)>;

  explicit DuplexRpc(CompletionLoop& loop) : loop_(loop) {}

  CompletionLoop& loop() { return loop_; }
  grpc::ClientContext& context() { return context_; }

  void Start(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
             Translate translate);
  void Read(DuplexCall::OnRead on_read);
  void Write(std::string message, Task on_written);
  void EndWriting();

 private:
  // Starts whichever operations are wanted and allowed.
  void Advance();
  void ReadNext();
  void WriteNext();
  void Finish();
  // Wraps the end of an operation: keeps this alive until then, and advances afterwards.
  void* Then(CompletionLoop::Completion completion);

  CompletionLoop& loop_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  Translate translate_;
  bool started_ = false;

  DuplexCall::OnRead on_read_;
  bool reading_ = false;
  grpc::ByteBuffer incoming_;
  grpc::Status status_;
  std::optional<absl::Status> outcome_;

  std::optional<std::string> outgoing_;
  Task on_written_;
  bool end_wanted_ = false;
  bool writable_ = true;  // False during a write, and for good after the last.
};

// The other half, for `executor`. It keeps `open` until it is destroyed.
std::unique_ptr<DuplexCall> UseFrom(Executor& executor, std::shared_ptr<DuplexRpc> rpc,
                                    Handle open);

}  // namespace pinnace
