#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libs/base/executor.h"
#include "libs/spdy/frame.h"
#include "services/api-server/streams/pipe.h"
#include "services/api-server/streams/websocket.h"

namespace pinnace::api_server::streams {

// A client's streams, in SPDY's terms whatever carries them: each opens with headers that say what
// it is for, carries bytes, and ends. The rules of a Pipe apply.
class Multiplex {
 public:
  virtual ~Multiplex() = default;

  // The next kOpen, kData or kReset that has arrived. A stream that opens is already accepted.
  virtual std::optional<spdy::Frame> Next() = 0;
  // For when Next() gives nothing. `on_more` runs when it is worth asking again.
  virtual void Await(Task on_more) = 0;

  virtual void Write(uint32_t stream, std::string data, Task on_sent) = 0;
  virtual void EndWriting(uint32_t stream) = 0;
  // Sends something of no meaning, which ends the connection if the client has gone.
  virtual void Probe() = 0;
  virtual void Finish() = 0;
};

std::unique_ptr<Multiplex> NewSpdyMultiplex(std::unique_ptr<Pipe> pipe);

// In Kubernetes' WebSocket protocols, a message begins with the number of its channel. A client
// opens none: they follow from its request.
struct WebSocketChannel {
  uint8_t number = 0;
  spdy::Headers headers;                // Those that a SPDY client would open it with.
  std::optional<std::string> greeting;  // Sent at once.
};
// The connection is finished when writing has ended on every channel.
std::unique_ptr<Multiplex> NewChannelMultiplex(std::unique_ptr<WebSocket> socket,
                                               std::vector<WebSocketChannel> channels);

}  // namespace pinnace::api_server::streams
