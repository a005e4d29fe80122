#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/support/byte_buffer.h>

#include "libs/rpc/completion_loop.h"
#include "libs/rpc/duplex_call.h"

// The implementation of Channel::Open(). Only channel.cc should include this header.
namespace pinnace {

// The half of a DuplexCall that lives on the channel's thread. Reads and writes that are requested
// before Start() wait until the call has started.
class DuplexRpc : public std::enable_shared_from_this<DuplexRpc> {
 public:
  // Turns gRPC's status of the call into the one that its user sees.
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
  void DeliverRead(absl::StatusOr<std::optional<std::string>> next);
  void WriteNext();
  void Finish();
  // Returns the tag for an operation. It keeps this object alive, runs `completion`, and then calls
  // Advance().
  void* Then(CompletionLoop::Completion completion);

  CompletionLoop& loop_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  Translate translate_;
  bool started_ = false;  // Whether gRPC has completed StartCall(). No operation begins before.

  DuplexCall::OnRead on_read_;  // Set while the user waits for a reply.
  bool reading_ = false;        // Whether gRPC has a read, or the final Finish, in progress.
  grpc::ByteBuffer incoming_;
  grpc::Status status_;
  std::optional<absl::Status> outcome_;  // Present once the call has ended.

  std::optional<std::string> outgoing_;  // A request that has yet to be given to gRPC.
  Task on_written_;
  bool end_wanted_ = false;  // Whether EndWriting() has been called.
  bool writable_ = true;     // False during a write, and for good after the last write.
};

// Returns the half of the call that is used on `executor`. It keeps `open` until it is destroyed.
std::unique_ptr<DuplexCall> NewExecutorSideCall(Executor& executor, std::shared_ptr<DuplexRpc> rpc,
                                                Handle open);

}  // namespace pinnace
