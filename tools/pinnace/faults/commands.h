#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/global_options.h"

namespace pinnace::cli {

void AddFaultCommand(Command& program, const GlobalOptions& globals);

// Adds `partition`, `pause` and `heal` to the command `node`.
void AddNodeFaultCommands(Command& node, const GlobalOptions& globals);

}  // namespace pinnace::cli
