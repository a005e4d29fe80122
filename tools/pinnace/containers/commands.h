#pragma once

#include <string>
#include <vector>

#include "libs/base/command_line.h"
#include "tools/pinnace/global_options.h"

// The commands that reach the containers, images and folders of real nodes, by way of the
// api-server.
namespace pinnace::cli {

// The part of `pinnace exec` that bypasses the flag parser.
struct RemoteCommand {
  std::vector<std::string> words;  // The words that follow `--`.
  int exit_status = 0;             // The remote command's status, with which pinnace exits.
};

void AddLogsCommand(Command& program, const GlobalOptions& globals);
void AddExecCommand(Command& program, const GlobalOptions& globals, RemoteCommand& remote);
void AddImageCommand(Command& program, const GlobalOptions& globals);
void AddOrphansCommand(Command& program, const GlobalOptions& globals);

}  // namespace pinnace::cli
