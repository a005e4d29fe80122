#pragma once

#include <memory>

#include <absl/strings/string_view.h>

#include "libs/base/event_loop.h"
#include "services/api-server/https/message.h"
#include "services/api-server/streams/pipe.h"

namespace pinnace::api_server::streams {

// A Pipe over a WebSocket. Each write is one binary message. Each read is the next part of a
// message, perhaps an empty part, so no message is ever held whole.
class WebSocket : public Pipe {
 public:
  // Whether the last read was the end of its message.
  virtual bool message_ended() const = 0;
  // Sends a pong, which needs no answer.
  virtual void Pong() = 0;
};

// Takes the exchange over, and answers the handshake whose Sec-WebSocket-Key was `key`.
std::unique_ptr<WebSocket> AcceptWebSocket(EventLoop& loop, std::shared_ptr<HttpExchange> exchange,
                                           absl::string_view key, absl::string_view protocol);

}  // namespace pinnace::api_server::streams
