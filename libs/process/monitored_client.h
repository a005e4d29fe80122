#pragma once

#include <absl/status/status.h>

#include "libs/client/forwarding_client.h"

namespace pinnace {

// Passes every call on, and knows from the watches whether the api-server is within reach. Every
// component watches at all times, and opens a watch again soon after it has ended.
class MonitoredClient final : public ForwardingClient {
 public:
  explicit MonitoredClient(Client& inner) : ForwardingClient(inner) {}

  // OK unless the last news of any watch is that the api-server cannot be used. A fault that a user
  // has injected does not count, since the component then works as it should.
  const absl::Status& CheckContact() const { return contact_; }

  Handle Watch(WatchRequest request, WatchHandler handler) override;

 private:
  void OnWatchEnd(const absl::Status& why);

  absl::Status contact_;
};

}  // namespace pinnace
