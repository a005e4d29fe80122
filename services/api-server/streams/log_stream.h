#pragma once

#include <memory>

#include "libs/rpc/duplex_call.h"
#include "services/api-server/https/message.h"

namespace pinnace::api_server::streams {

// Answers with what an open Agent.Logs gives, as fast as the client takes it. If either side is
// lost, so is the other.
void StreamLog(std::unique_ptr<DuplexCall> call, const std::shared_ptr<HttpExchange>& exchange);

}  // namespace pinnace::api_server::streams
