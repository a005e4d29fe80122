#pragma once

#include "libs/base/command_line.h"
#include "tools/local/connection.h"

namespace pinnace::cli {

void AddPlanCommand(Command& program, const local::GlobalOptions& globals);

}  // namespace pinnace::cli
