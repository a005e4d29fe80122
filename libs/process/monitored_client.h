#pragma once

#include <absl/status/status.h>

#include "libs/client/forwarding_client.h"

namespace pinnace {

// A Client that passes every call on, and learns from the watches whether the api-server is within
// reach. Every component watches at all times, and opens a watch again soon after it has ended.
class MonitoredClient final : public ForwardingClient {
 public:
  explicit MonitoredClient(Client& inner) : ForwardingClient(inner) {}

  // Returns an error if the latest report of any watch was that the api-server cannot be used. A
  // fault that a user has injected does not count, because the component then works as it should.
  const absl::Status& connectivity() const { return connectivity_; }

  Handle Watch(WatchRequest request, WatchHandler handler) override;

 private:
  void OnWatchEnd(const absl::Status& why);

  absl::Status connectivity_;
};

}  // namespace pinnace
