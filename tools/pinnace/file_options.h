#pragma once

#include "libs/base/command_line.h"
#include "tools/inspect/apply/manifest_files.h"

namespace pinnace::cli {

// Adds -f, -R and -n to `command`. Returns -f, so that the caller can require it.
Command::Argument AddFileOptions(Command& command, inspect::FileOptions& options);

}  // namespace pinnace::cli
