#pragma once

#include <cstddef>

#include <absl/time/time.h>

namespace pinnace::api_server {

// The limits of the HTTPS server. docs/https.md states these numbers.
struct HttpsLimits {
  size_t head_bytes = (1 << 20) + 4096;  // The request line and the headers together.
  size_t header_fields = 1000;
  size_t body_bytes = 3 << 20;

  // The requests that are still arriving may hold `arriving_bytes` between them. A request of up to
  // `small_request_bytes` is let in regardless.
  size_t arriving_bytes = size_t{256} << 20;
  size_t small_request_bytes = 32 << 10;

  // At this limit, a new connection displaces the one that has waited longest without being
  // answered. At most nine tenths of the connections may be answering, so there always is one to
  // displace.
  size_t connections = 10'000;

  // How long a connection may stay in each phase.
  absl::Duration handshake = absl::Seconds(10);
  absl::Duration idle = absl::Minutes(2);  // Longer than client-go's, so the client closes first.
  absl::Duration head = absl::Seconds(30);
  absl::Duration body = absl::Minutes(1);

  // How long a client may take none of the bytes of its answer.
  absl::Duration stalled_reader = absl::Minutes(1);
  // Replaces `stalled_reader` where a person may be the reader: for a log, or a connection that is
  // taken over.
  absl::Duration stalled_interactive_reader = absl::Hours(4);
  // How long a refused client may go on sending. Closing sooner would reset the connection before
  // the client has read the refusal.
  absl::Duration linger = absl::Seconds(5);
};

}  // namespace pinnace::api_server
