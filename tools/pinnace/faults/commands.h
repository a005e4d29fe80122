#pragma once

#include "libs/base/command_line.h"
#include "tools/local/connection.h"

namespace pinnace::cli {

void AddFaultCommand(Command& program, const local::GlobalOptions& globals);

// `partition`, `pause` and `heal`, for the command `node`.
void AddNodeFaultCommands(Command& node, const local::GlobalOptions& globals);

}  // namespace pinnace::cli
