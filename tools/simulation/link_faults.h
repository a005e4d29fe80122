#pragma once

#include <absl/time/time.h>

namespace pinnace::simulation {

// What the network does to the traffic between one process and the api-server.
struct LinkFaults {
  bool cut = false;                 // Nothing gets through, and calls time out.
  absl::Duration watch_delay;       // Watch batches arrive this much later.
  absl::Duration write_delay;       // Writes land this much later, even after a timeout.
  bool drop_write_replies = false;  // Writes land, but the caller hears only of a broken call.
  double loss = 0;  // The chance that a message is lost, and breaks its call or its watch.
};

}  // namespace pinnace::simulation
