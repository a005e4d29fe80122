#include <iostream>
#include <memory>
#include <string>

#include "libs/object/well_known.h"
#include "tools/local/admin/role_credentials.h"
#include "tools/local/cluster/authority.h"
#include "tools/pinnace/operations/commands.h"

namespace pinnace::cli {
namespace {

absl::Status WriteRoleCredentials(const local::CredentialsRequest& request) {
  if (absl::Status status = local::CheckCredentialsRequest(request); !status.ok()) return status;
  const bool is_new = !local::Authority::Exists(request.authority);
  const absl::StatusOr<local::Authority> authority = local::Authority::Open(request.authority);
  if (!authority.ok()) return authority.status();
  if (is_new) std::cout << "Made a new authority in " << request.authority << ".\n";
  if (absl::Status status = local::IssueRoleCredentials(*authority, request); !status.ok()) {
    return status;
  }
  std::cout << "Wrote the " << request.role << "'s credentials to " << request.output << ".\n";
  return absl::OkStatus();
}

}  // namespace

void AddCredentialsCommand(Command& program) {
  auto flags = std::make_shared<local::CredentialsRequest>();
  Command command =
      program.Subcommand("credentials", "Make the certificates for a process on another machine");
  command.Option("role", flags->role, "Whose")
      .OneOf({kApiServerName, kControllerManagerName, kSchedulerName, local::kAgentRole,
              local::kEtcdRole, local::kClientRole})
      .Required();
  command
      .Option("--authority", flags->authority,
              "The folder of the cluster's secrets, which the first use makes")
      .Placeholder("DIR")
      .Required();
  command.Option("-o,--output", flags->output, "The folder to write").Placeholder("DIR").Required();
  command
      .Option("--name", flags->name, "The process's name, or an agent's node (default: the role)")
      .Placeholder("NAME");
  command
      .Option("--host", flags->certificate.hosts,
              "A name or IP address at which it serves; may be repeated (default: only loopback)")
      .Placeholder("HOST");
  command.Option("--lifetime", flags->certificate.lifetime,
                 "How long a certificate lasts; it is renewed after two thirds (default: 8760h)");
  command.Option("--server", flags->servers, "For a client: the api-servers' gRPC addresses")
      .Placeholder("HOST:PORT,...");
  command
      .Option("--https-server", flags->https_server, "For a client: one api-server's HTTPS address")
      .Placeholder("HOST:PORT");
  command.Examples(R"(Examples:
  pinnace credentials etcd --authority ca -o a/etcd --host 10.0.0.1
  pinnace credentials api-server --authority ca -o a/api-server --host 10.0.0.1 --host 10.0.0.2
  pinnace credentials scheduler --authority ca -o a/scheduler
  pinnace credentials client --authority ca -o admin \
      --server 10.0.0.1:21051,10.0.0.2:21051 --https-server 10.0.0.1:21443

Give every api-server the hosts of all of them, as any may answer at any of their addresses.)");
  command.OnRun([flags] { return WriteRoleCredentials(*flags); });
}

}  // namespace pinnace::cli
