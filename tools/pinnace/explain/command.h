#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/connection.h"

namespace pinnace {

namespace v1 {
class ExplainResponse;
}

absl::StatusOr<v1::ExplainResponse> AskScheduler(Connection& cluster, const ObjectKey& pod);

void AddExplainCommand(Command& program, const GlobalOptions& globals);

}  // namespace pinnace
