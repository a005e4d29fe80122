#include <memory>

#include "tools/local/admin/compose.h"
#include "tools/pinnace/cluster/commands.h"

namespace pinnace::cli {

void AddComposeInitCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<local::ComposeOptions>();
  Command init = program.Subcommand(
      "compose-init", "Make each service's credentials, and leave a client's in --dir");
  init.Hide();
  init.Option("--authority", flags->authority, "The folder of the cluster's lasting secrets")
      .Required();
  init.Option("--credentials", flags->credentials, "Gets a subfolder for each service").Required();
  init.Option("--address", flags->grpc_address, "HOST:PORT at which clients reach gRPC, or several")
      .Required();
  init.Option("--https-address", flags->https_address, "The same for HTTPS").Required();
  init.Option("--node", flags->nodes, "A node with an agent of its own; may be repeated");
  init.Flag("--ha", flags->ha, "Also for a second of each service, and three members of etcd");
  init.Examples(R"(Examples:
  pinnace compose-init --dir /client --authority /secrets/authority --credentials /credentials \
      --address 127.0.0.1:21052 --https-address 127.0.0.1:21444 --node node-1 --node node-2)");
  init.OnRun([flags, &globals] { return local::InitCompose(globals.Folder(), *flags); });
}

}  // namespace pinnace::cli
