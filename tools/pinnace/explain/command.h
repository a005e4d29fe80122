#pragma once

#include "libs/base/command_line.h"
#include "tools/local/connection.h"
#include "tools/pinnace/global_options.h"

namespace pinnace::v1 {
class ExplainResponse;
}  // namespace pinnace::v1

namespace pinnace::cli {

absl::StatusOr<v1::ExplainResponse> AskScheduler(local::Connection& cluster, const ObjectKey& pod);

void AddExplainCommand(Command& program, const GlobalOptions& globals);

}  // namespace pinnace::cli
