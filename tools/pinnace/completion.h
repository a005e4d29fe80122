#pragma once

#include "libs/base/command_line.h"

namespace pinnace::cli {

// The word that a shell's completion script puts before the words typed so far.
inline constexpr char kCompleteWord[] = "__complete";

void AddCompletionCommand(Command& program);

}  // namespace pinnace::cli
