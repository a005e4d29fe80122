#pragma once

#include <functional>
#include <utility>

#include "libs/client/forwarding_client.h"
#include "libs/faults/faults.h"

namespace pinnace {

// A Client that passes every call on, and runs `crash` when a STOP fault ends a watch. A process
// that has not received a batch yet has no state to lose, so it does not crash, and just waits to
// be healed.
class StoppableClient final : public ForwardingClient {
 public:
  StoppableClient(Client& inner, std::function<void()> crash)
      : ForwardingClient(inner), crash_(std::move(crash)) {}

  Handle Watch(WatchRequest request, WatchHandler handler) override {
    auto on_batch = [this, next = std::move(handler.on_batch)](WatchBatch batch) mutable {
      has_received_batch_ = true;
      next(std::move(batch));
    };
    auto on_end = [this, next = std::move(handler.on_end)](absl::Status why) mutable {
      if (has_received_batch_ && IsStopOrder(why)) crash_();
      next(std::move(why));
    };
    return ForwardingClient::Watch(std::move(request), {std::move(on_batch), std::move(on_end)});
  }

 private:
  const std::function<void()> crash_;
  bool has_received_batch_ = false;
};

}  // namespace pinnace
