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

  void Open(std::unique_ptr<DuplexCall> call);
  // Only once it is open.
  void Read(DuplexCall::OnRead on_read) { call_->Read(std::move(on_read)); }

  // Takes the request even when full. After EndWriting(), drops it.
  void Send(std::string request);
  void EndWriting();
  bool full() const { return queued_bytes_ >= kFullBytes; }

 private:
  void SendNext();

  Task on_room_;
  std::unique_ptr<DuplexCall> call_;
  std::deque<std::string> queue_;
  size_t queued_bytes_ = 0;
  bool busy_ = true;  // The call can take no write just now.
  bool ending_ = false;
};

}  // namespace pinnace::api_server::streams
