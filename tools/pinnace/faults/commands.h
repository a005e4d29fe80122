#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/connection.h"

namespace pinnace {

void AddFaultCommand(Command& program, const GlobalOptions& globals);

// `partition`, `pause` and `heal`, for the command `node`.
void AddNodeFaultCommands(Command& node, const GlobalOptions& globals);

}  // namespace pinnace
