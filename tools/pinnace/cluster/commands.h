#pragma once

#include "libs/base/command_line.h"
#include "tools/local/connection.h"

// The commands that run a cluster, as against those that work on the objects in one.
namespace pinnace::cli {

void AddUpCommand(Command& program, const local::GlobalOptions& globals);
void AddDownCommand(Command& program, const local::GlobalOptions& globals);
void AddStatusCommand(Command& program, const local::GlobalOptions& globals);
void AddKubeconfigCommand(Command& program, const local::GlobalOptions& globals);
void AddUiCommand(Command& program, const local::GlobalOptions& globals);
// Returns it, for other subcommands to be added.
Command AddNodeCommand(Command& program, const local::GlobalOptions& globals);

// These two serve docker-compose.yml, and are left out of the help.
void AddComposeInitCommand(Command& program, const local::GlobalOptions& globals);
void AddHealthCommand(Command& program, const local::GlobalOptions& globals);

}  // namespace pinnace::cli
