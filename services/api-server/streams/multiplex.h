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

  // Returns the next kOpen, kData or kReset that has arrived, or nothing. A stream that opens has
  // already been accepted.
  virtual std::optional<spdy::Frame> Next() = 0;
  // Runs `on_more` when Next() may have something again. Call it after Next() has returned nothing.
  virtual void Await(Task on_more) = 0;

  virtual void Write(uint32_t stream, std::string data, Task on_sent) = 0;
  virtual void EndWriting(uint32_t stream) = 0;
  // Sends a frame that means nothing. Sending it ends the connection if the client has gone.
  virtual void Probe() = 0;
  // Ends the connection after what has been written.
  virtual void Finish() = 0;
};

// Returns the streams of a client that speaks SPDY over `pipe`.
std::unique_ptr<Multiplex> NewSpdyMultiplex(std::unique_ptr<Pipe> pipe);

// In Kubernetes' WebSocket protocols, a message begins with the number of its channel. A client
// does not open channels: they follow from its request.
struct WebSocketChannel {
  uint8_t number = 0;
  spdy::Headers headers;                // The headers that a SPDY client would open it with.
  std::optional<std::string> greeting;  // A message that is sent on it at once.
};

// Returns the streams of a client that uses `channels`. The connection is finished when writing has
// ended on every channel.
std::unique_ptr<Multiplex> NewChannelMultiplex(std::unique_ptr<WebSocket> socket,
                                               std::vector<WebSocketChannel> channels);

}  // namespace pinnace::api_server::streams
