#include "services/api-server/relay/watch_relay.h"

#include <utility>

namespace pinnace::api_server {

void WatchRelay::Open(OpenStream open_stream) {
  core_.Post([state = state_, open_stream = std::move(open_stream)]() mutable {
    state->stream = open_stream();
  });
}

void WatchRelay::RequestNextBatch() {
  core_.Post([state = state_] {
    if (state->stream != nullptr) state->stream->Next();
  });
}

void WatchRelay::Close() {
  core_.Post([state = state_] { state->stream.reset(); });
}

}  // namespace pinnace::api_server
