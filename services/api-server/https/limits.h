#pragma once

#include <cstddef>

#include <absl/time/time.h>

namespace pinnace::api_server {

// What the HTTPS server puts up with. docs/https.md states these numbers.
struct HttpsLimits {
  size_t head_bytes = (1 << 20) + 4096;  // The request line and the headers together.
  size_t header_fields = 1000;
  size_t body_bytes = 3 << 20;

  // What all the requests that are still arriving may hold. A small one is let in regardless.
  size_t arriving_bytes = size_t{256} << 20;
  size_t small_request_bytes = 32 << 10;

  // One more displaces the connection that has been waiting longest without being answered. A tenth
  // are never given to answers, so that there always is such a connection.
  size_t connections = 10'000;

  absl::Duration handshake = absl::Seconds(10);
  absl::Duration idle = absl::Minutes(2);  // Longer than client-go's, so that it closes first.
  absl::Duration head = absl::Seconds(30);
  absl::Duration body = absl::Minutes(1);
  absl::Duration stalled_reader = absl::Minutes(1);
  absl::Duration stalled_person = absl::Hours(4);  // For a log, or a connection that is taken over.
  // How long a refused client may go on sending. Closing sooner would wipe out the refusal.
  absl::Duration linger = absl::Seconds(5);
};

}  // namespace pinnace::api_server
