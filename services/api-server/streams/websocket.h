#pragma once

#include <memory>

#include <absl/strings/string_view.h>

#include "libs/base/event_loop.h"
#include "services/api-server/https/message.h"
#include "services/api-server/streams/pipe.h"

namespace pinnace::api_server::streams {

// A write is one binary message. A read is the next part of a message, perhaps an empty one, so a
// message of any size takes no room.
class WebSocket : public Pipe {
 public:
  // Whether the last read was the end of its message.
  virtual bool message_ended() const = 0;
  // Sends a pong, which needs no answer.
  virtual void Pong() = 0;
};

// Takes the exchange over, and answers the handshake that had this Sec-WebSocket-Key.
std::unique_ptr<WebSocket> AcceptWebSocket(EventLoop& loop, std::shared_ptr<HttpExchange> exchange,
                                           absl::string_view key, absl::string_view protocol);

}  // namespace pinnace::api_server::streams
