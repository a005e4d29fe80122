#include "tools/pinnace/file_options.h"

namespace pinnace::cli {

Command::Argument AddFileOptions(Command& command, inspect::FileOptions& options) {
  command.Option("-n,--namespace", options.ns, "The namespace (default: default)")
      .Placeholder("NAME");
  command.Flag("-R,--recursive", options.recursive,
               "Also read the folders inside a folder given to -f");
  return command
      .Option("-f,--filename", options.paths,
              "A file or folder of manifests, or - for standard input")
      .Placeholder("PATH");
}

}  // namespace pinnace::cli
