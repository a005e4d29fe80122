#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/global_options.h"

// The commands that run a cluster, as opposed to those that work on the objects in one.
namespace pinnace::cli {

void AddUpCommand(Command& program, const GlobalOptions& globals);
void AddDownCommand(Command& program, const GlobalOptions& globals);
void AddStatusCommand(Command& program, const GlobalOptions& globals);
void AddKubeconfigCommand(Command& program, const GlobalOptions& globals);
void AddUiCommand(Command& program, const GlobalOptions& globals);
// Returns the command `node`, so that other subcommands can be added to it.
Command AddNodeCommand(Command& program, const GlobalOptions& globals);

// The commands `compose-init` and `health` serve docker-compose.yml, and are left out of the help.
void AddComposeInitCommand(Command& program, const GlobalOptions& globals);
void AddHealthCommand(Command& program, const GlobalOptions& globals);

}  // namespace pinnace::cli
