#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"
#include "services/api-server/https/message.h"
#include "services/api-server/streams/multiplex.h"

namespace pinnace::api_server::streams {

enum class Purpose { kCommand, kPortForward };

// What a request's connection is to become.
struct Upgrade {
  enum class Transport { kSpdy, kSpdyInWebSocket, kChannels };

  Transport transport = Transport::kSpdy;
  std::string protocol;
  std::string websocket_key;
};

// Chooses the first protocol that the client offers and that is served. Fails with an API error if
// there is none.
absl::StatusOr<Upgrade> NegotiateUpgrade(const HttpRequest& request, Purpose purpose);

// Answers with 101, and returns the client's streams. `channels` matter only to
// Transport::kChannels.
std::unique_ptr<Multiplex> SwitchProtocols(const Upgrade& upgrade, EventLoop& loop,
                                           std::shared_ptr<HttpExchange> exchange,
                                           std::vector<WebSocketChannel> channels);

}  // namespace pinnace::api_server::streams
