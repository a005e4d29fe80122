#include "services/api-server/streams/agent_link.h"

namespace pinnace::api_server::streams {

void AgentLink::Open(std::unique_ptr<DuplexCall> call) {
  call_ = std::move(call);
  SendNext();
}

void AgentLink::Send(std::string request) {
  if (ending_) return;
  queued_bytes_ += request.size();
  queue_.push_back(std::move(request));
  if (!busy_) SendNext();
}

void AgentLink::EndWriting() {
  if (ending_) return;
  ending_ = true;
  if (!busy_) SendNext();
}

void AgentLink::SendNext() {
  if (queue_.empty()) {
    busy_ = false;
    if (ending_) call_->EndWriting();
    return;
  }
  busy_ = true;
  std::string request = std::move(queue_.front());
  queue_.pop_front();
  const size_t size = request.size();
  call_->Write(std::move(request), [this, size] {
    queued_bytes_ -= size;
    SendNext();
    on_room_();
  });
}

}  // namespace pinnace::api_server::streams
