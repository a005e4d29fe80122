#pragma once

#include "libs/base/command_line.h"

namespace pinnace::cli {

void AddDrillCommand(Command& program);

}  // namespace pinnace::cli
