#include "tools/local/admin/join.h"

#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

#include <absl/strings/str_cat.h>

#include "tools/local/shell_word.h"
#include "tools/pinnace/operations/commands.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct JoinFlags {
  std::string token;
  std::string credentials;
};

absl::Status PrintToken(const std::filesystem::path& folder,
                        const local::JoinTokenOptions& options) {
  const absl::StatusOr<std::string> token = local::MakeJoinToken(folder, options);
  if (!token.ok()) return token.status();
  std::cout << *token << "\n";
  return absl::OkStatus();
}

absl::Status Join(const JoinFlags& flags) {
  const absl::StatusOr<local::JoinedNode> joined =
      local::JoinCluster(flags.token, flags.credentials);
  if (!joined.ok()) return joined.status();
  Print(absl::StrCat("This machine may now be ", joined->name,
                     ". Start its agent with:\n  pinnace-kubelet-agent --credentials ",
                     local::ShellWord(flags.credentials), " --server ", joined->servers,
                     " --node-name ", joined->name, "\n"));
  return absl::OkStatus();
}

}  // namespace

void AddJoinCommands(Command& node, const GlobalOptions& globals) {
  const std::string examples = R"(Examples:
  pinnace node token worker-1 --server 10.0.0.1:21051,10.0.0.2:21051   As the administrator
  pinnace node join TOKEN --credentials /var/lib/pinnace/agent         On the new machine

Until it expires, whoever has the token can become that one node. The key is made on the new
machine and never leaves it.)";
  auto token_options = std::make_shared<local::JoinTokenOptions>();
  Command token = node.Subcommand("token", "Print a token with which another machine can join");
  token.Option("name", token_options->node, "The node that it will be").Required();
  token
      .Option("--server", token_options->servers,
              "The api-servers, as it reaches them (default: as here)")
      .Placeholder("HOST:PORT,...");
  token.Option("--valid-for", token_options->valid_for,
               "How long the token can be used (default: 1h)");
  token.Examples(examples);
  token.OnRun([token_options, &globals] { return PrintToken(globals.Folder(), *token_options); });

  auto flags = std::make_shared<JoinFlags>();
  Command join = node.Subcommand("join", "Trade a token for this machine's certificate");
  join.Option("token", flags->token, "From `pinnace node token`")
      .FromEnvironment("PINNACE_JOIN_TOKEN")
      .Required();
  join.Option("--credentials", flags->credentials, "The folder to keep it in")
      .Placeholder("DIR")
      .Required();
  join.Examples(examples);
  join.OnRun([flags] { return Join(*flags); });
}

}  // namespace pinnace::cli
