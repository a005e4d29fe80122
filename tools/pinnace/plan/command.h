#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/connection.h"

namespace pinnace {

void AddPlanCommand(Command& program, const GlobalOptions& globals);

}  // namespace pinnace
