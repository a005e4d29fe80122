#include "services/api-server/streams/log_stream.h"

#include <optional>
#include <string>
#include <utility>

#include "pinnace/v1/agent.pb.h"

namespace pinnace::api_server::streams {
namespace {

void SendRestOfLog(DuplexCall& call, HttpExchange& exchange) {
  call.Read([&](const absl::StatusOr<std::optional<std::string>>& next) {
    if (next.ok() && !next->has_value()) {
      exchange.Finish();
      return;
    }
    v1::LogsResponse reply;
    if (!next.ok() || !reply.ParseFromString(**next)) {
      exchange.Abort();
      return;
    }
    exchange.Write(std::move(*reply.mutable_data()), [&] { SendRestOfLog(call, exchange); });
  });
}

}  // namespace

void StreamLog(std::unique_ptr<DuplexCall> call, const std::shared_ptr<HttpExchange>& exchange) {
  exchange->Start({.content_type = "text/plain", .interactive = true});
  SendRestOfLog(*call, *exchange);
  // The empty callback keeps what it captures alive until the exchange is over.
  exchange->OnGone([call = std::move(call), exchange] {});
}

}  // namespace pinnace::api_server::streams
