#pragma once

#include <filesystem>
#include <string>

#include "libs/base/command_line.h"

namespace pinnace::cli {

// The options that every command takes, before or after its name. They outlive the commands, and
// are filled in by the time that a command runs.
struct GlobalOptions {
  std::string dir;

  // Returns the cluster's folder as an absolute path: --dir, or else the default folder.
  std::filesystem::path Folder() const;
};

// Adds the global options to `program`. Call it before adding subcommands.
void AddGlobalOptions(Command& program, GlobalOptions& globals);

}  // namespace pinnace::cli
