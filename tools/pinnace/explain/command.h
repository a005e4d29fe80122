#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/global_options.h"

namespace pinnace::cli {

void AddExplainCommand(Command& program, const GlobalOptions& globals);

}  // namespace pinnace::cli
