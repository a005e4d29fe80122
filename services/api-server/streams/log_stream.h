#pragma once

#include <memory>

#include "libs/rpc/duplex_call.h"
#include "services/api-server/https/message.h"

namespace pinnace::api_server::streams {

// Answers `exchange` with the output of `call`, an open Agent.Logs, as fast as the client takes it.
// If either side is lost, the other is dropped.
void StreamLog(std::unique_ptr<DuplexCall> call, const std::shared_ptr<HttpExchange>& exchange);

}  // namespace pinnace::api_server::streams
