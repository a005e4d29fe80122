#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/global_options.h"

namespace pinnace::cli {

void AddFaultCommand(Command& program, const GlobalOptions& globals);

// `partition`, `pause` and `heal`, for the command `node`.
void AddNodeFaultCommands(Command& node, const GlobalOptions& globals);

}  // namespace pinnace::cli
