#pragma once

#include <memory>
#include <vector>

#include "libs/rpc/duplex_call.h"
#include "services/api-server/streams/session.h"

namespace pinnace::api_server::streams {

// The streams that the request for an exec or an attach announced. There is always an error stream
// too, which ends with the exit status.
struct CommandStreams {
  bool input = false;
  bool output = false;
  bool error_output = false;
  bool resize = false;
};

// Returns the channels that a WebSocket client has for `streams`.
std::vector<WebSocketChannel> CommandChannels(const CommandStreams& streams);

// Returns the session of an exec or an attach. `call` is an open Agent.Exec, whose output is held
// back until the client has opened all its streams.
std::shared_ptr<Session> NewCommandSession(Executor& executor, std::unique_ptr<Multiplex> client,
                                           const CommandStreams& streams,
                                           std::unique_ptr<DuplexCall> call);

}  // namespace pinnace::api_server::streams
