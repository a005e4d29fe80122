#include "tools/pinnace/global_options.h"

#include "tools/local/folder_path.h"

namespace pinnace::cli {

std::filesystem::path GlobalOptions::Folder() const { return local::ResolveFolder(dir); }

void AddGlobalOptions(Command& program, GlobalOptions& globals) {
  program.ShareOptionsWithSubcommands();
  program
      .Option("--dir", globals.dir,
              "The cluster's folder (default: $PINNACE_DIR, else ~/.local/state/pinnace)")
      .Placeholder("DIR");
}

}  // namespace pinnace::cli
