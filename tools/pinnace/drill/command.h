#pragma once

#include "libs/base/command_line.h"

namespace pinnace {

void AddDrillCommand(Command& program);

}  // namespace pinnace
