#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <system_error>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "libs/base/address.h"
#include "libs/base/files.h"
#include "libs/rpc/certificate_keeper.h"
#include "pinnace/v1/certificates.pb.h"
#include "tools/local/client_files.h"
#include "tools/local/connection.h"
#include "tools/local/shell_word.h"
#include "tools/pinnace/objects/output.h"
#include "tools/pinnace/operations/commands.h"

namespace pinnace::cli {
namespace {

struct TokenFlags {
  std::string node;
  std::string servers;
  absl::Duration valid_for = absl::Hours(1);
};

struct JoinFlags {
  std::string token;
  std::string credentials;
};

absl::Status PrintToken(const std::filesystem::path& folder, const TokenFlags& flags) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(folder);
  if (!cluster.ok()) return cluster.status();
  v1::JoinToken token;
  token.set_servers(flags.servers.empty() ? (*cluster)->address() : flags.servers);
  if (absl::Status status = CheckAddresses(token.servers()); !status.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("--server: ", status.message()));
  }
  v1::CreateTicketRequest request;
  request.set_node(flags.node);
  request.set_valid_for(absl::FormatDuration(flags.valid_for));
  const absl::StatusOr<std::string> reply =
      (*cluster)->Call(CertificatesMethod("CreateTicket"), request);
  if (!reply.ok()) return reply.status();
  v1::CreateTicketResponse response;
  if (absl::Status status = Decode(*reply, response); !status.ok()) return status;
  token.set_ticket(response.ticket());
  token.set_ca(ReadFile(folder / local::kCaFile).value_or(""));
  std::cout << absl::WebSafeBase64Escape(token.SerializeAsString()) << "\n";
  return absl::OkStatus();
}

absl::Status JoinCluster(const JoinFlags& flags) {
  v1::JoinToken token;
  if (std::string bytes; !absl::WebSafeBase64Unescape(flags.token, &bytes) ||
                         !Decode(bytes, token).ok() || !IsCertificate(token.ca()) ||
                         !CheckAddresses(token.servers()).ok()) {
    return absl::InvalidArgumentError(
        "that is not a whole token; make one with `pinnace node token NAME`");
  }
  const NewKeys keys = MakeKeys();
  v1::JoinRequest request;
  request.set_ticket(token.ticket());
  request.set_public_key(keys.public_key);
  const absl::StatusOr<std::string> reply =
      Channel({.address = token.servers(), .credentials = {.ca = token.ca()}, .fail_fast = true})
          .CallAndWait(CertificatesMethod("Join"), request.SerializeAsString());
  if (!reply.ok()) return reply.status();
  v1::JoinResponse response;
  if (absl::Status status = Decode(*reply, response); !status.ok()) return status;
  const absl::StatusOr<Identity> agent = IdentityOf(response.certificate());
  if (!agent.ok()) return agent.status();
  absl::Status status = WriteCredentials(
      flags.credentials, {.ca = token.ca(), .own = {response.certificate(), keys.private_key}});
  if (!status.ok()) return status;
  Print(absl::StrCat("This machine may now be ", agent->name,
                     ". Start its agent with:\n  pinnace-kubelet-agent --credentials ",
                     local::ShellWord(flags.credentials), " --server ", token.servers(),
                     " --node-name ", agent->name, "\n"));
  return absl::OkStatus();
}

}  // namespace

void AddJoinCommands(Command& node, const GlobalOptions& globals) {
  const std::string examples = R"(Examples:
  pinnace node token worker-1 --server 10.0.0.1:21051,10.0.0.2:21051   As the administrator
  pinnace node join TOKEN --credentials /var/lib/pinnace/agent         On the new machine

Until it expires, whoever has the token can become that one node. The key is made on the new
machine and never leaves it.)";
  auto asked = std::make_shared<TokenFlags>();
  Command token = node.Subcommand("token", "Print a token with which another machine can join");
  token.Option("name", asked->node, "The node that it will be").Required();
  token.Option("--server", asked->servers, "The api-servers, as it reaches them (default: as here)")
      .Placeholder("HOST:PORT,...");
  token.Option("--valid-for", asked->valid_for, "How long the token can be used (default: 1h)");
  token.Examples(examples);
  token.OnRun([asked, &globals] { return PrintToken(globals.Folder(), *asked); });

  auto flags = std::make_shared<JoinFlags>();
  Command join = node.Subcommand("join", "Trade a token for this machine's certificate");
  join.Option("token", flags->token, "From `pinnace node token`")
      .FromEnvironment("PINNACE_JOIN_TOKEN")
      .Required();
  join.Option("--credentials", flags->credentials, "The folder to keep it in")
      .Placeholder("DIR")
      .Required();
  join.Examples(examples);
  join.OnRun([flags] { return JoinCluster(*flags); });
}

}  // namespace pinnace::cli
