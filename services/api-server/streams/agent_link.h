#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "libs/base/executor.h"
#include "libs/rpc/duplex_call.h"

namespace pinnace::api_server::streams {

// A call to an agent, with a queue of requests in front of it. Requests may be sent before the call
// has opened. Destroying it cancels the call.
class AgentLink {
 public:
  static constexpr size_t kFullBytes = 128 << 10;

  // `on_room` runs whenever a request has left the queue.
  explicit AgentLink(Task on_room) : on_room_(std::move(on_room)) {}

  // Takes over the call, and begins to send what has been queued.
  void Open(std::unique_ptr<DuplexCall> call);
  // Reads the agent's next reply. Call this only after Open().
  void Read(DuplexCall::OnRead on_read) { call_->Read(std::move(on_read)); }

  // Queues `request`, even if the queue is full. After EndWriting(), drops it.
  void Send(std::string request);
  // Tells the agent that no more requests will come, after those that are queued.
  void EndWriting();
  // Whether the sender should wait for `on_room` before it sends more.
  bool full() const { return queued_bytes_ >= kFullBytes; }

 private:
  void SendNext();

  Task on_room_;
  std::unique_ptr<DuplexCall> call_;
  std::deque<std::string> queue_;
  size_t queued_bytes_ = 0;  // The bytes in `queue_` and in the write that is in progress.
  bool busy_ = true;         // Whether the call is not yet open, or has a write in progress.
  bool ending_ = false;      // Whether EndWriting() has been called.
};

}  // namespace pinnace::api_server::streams
