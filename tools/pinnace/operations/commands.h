#pragma once

#include "libs/base/command_line.h"
#include "tools/pinnace/global_options.h"

// The commands for a cluster that is meant to last: backups, and certificates for other machines.
namespace pinnace::cli {

void AddSnapshotCommand(Command& program, const GlobalOptions& globals);
void AddCredentialsCommand(Command& program);
// Adds `token` and `join` to the command `node`.
void AddJoinCommands(Command& node, const GlobalOptions& globals);

}  // namespace pinnace::cli
