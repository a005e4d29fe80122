#include "services/api-server/streams/log_stream.h"

#include <optional>
#include <string>
#include <utility>

#include "pinnace/v1/agent.pb.h"

namespace pinnace::api_server::streams {
namespace {

void CarryLog(DuplexCall& call, HttpExchange& exchange) {
  call.Read([&](const absl::StatusOr<std::optional<std::string>>& next) {
    if (next.ok() && !*next) return exchange.Finish();
    v1::LogsResponse reply;
    if (!next.ok() || !reply.ParseFromString(**next)) return exchange.Abort();
    exchange.Write(std::move(*reply.mutable_data()), [&] { CarryLog(call, exchange); });
  });
}

}  // namespace

void StreamLog(std::unique_ptr<DuplexCall> call, const std::shared_ptr<HttpExchange>& exchange) {
  exchange->Start({.content_type = "text/plain", .patient = true});
  CarryLog(*call, *exchange);
  exchange->OnGone([call = std::move(call), exchange] {});
}

}  // namespace pinnace::api_server::streams
