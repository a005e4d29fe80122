#include "libs/rpc/health.h"

#include <memory>
#include <string>

#include "libs/base/files.h"
#include "tools/local/client_files.h"
#include "tools/pinnace/cluster/commands.h"

namespace pinnace::cli {

void AddHealthCommand(Command& program, const GlobalOptions& globals) {
  auto address = std::make_shared<std::string>();
  Command health = program.Subcommand("health", "Ask one process whether it is serving");
  health.Hide();
  health.Option("address", *address, "Its HOST:PORT").Required();
  health.Examples(R"(Examples:
  pinnace health --dir /credentials 127.0.0.1:21051   Trusts the ca.crt in that folder)");
  health.OnRun([address, &globals] {
    const absl::StatusOr<std::string> ca = ReadFile(globals.Folder() / local::kCaFile);
    if (!ca.ok()) return ca.status();
    return CheckHealth(*address, *ca);
  });
}

}  // namespace pinnace::cli
