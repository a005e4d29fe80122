#include "libs/process/monitored_client.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/rpc/transport_failure.h"

namespace pinnace {

Handle MonitoredClient::Watch(WatchRequest request, WatchHandler handler) {
  auto on_batch = [this, next = std::move(handler.on_batch)](WatchBatch batch) mutable {
    connectivity_ = absl::OkStatus();
    next(std::move(batch));
  };
  auto on_end = [this, next = std::move(handler.on_end)](absl::Status why) mutable {
    OnWatchEnd(why);
    next(std::move(why));
  };
  return ForwardingClient::Watch(std::move(request), {std::move(on_batch), std::move(on_end)});
}

void MonitoredClient::OnWatchEnd(const absl::Status& why) {
  const bool out_of_reach = TransportFailureOf(why) != TransportFailure::kNone ||
                            IsNotServing(why) || absl::IsUnauthenticated(why);
  if (out_of_reach) {
    connectivity_ = absl::UnavailableError(
        absl::StrCat("it cannot reach the api-server (", why.message(), ")"));
  } else {
    connectivity_ = absl::OkStatus();
  }
}

}  // namespace pinnace
