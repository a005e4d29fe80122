#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "libs/base/address.h"
#include "tools/pinnace/local/authority.h"
#include "tools/pinnace/operations/commands.h"

namespace pinnace {
namespace {

struct CredentialsFlags {
  std::string role;
  std::string authority;
  std::string output;
  std::string name;
  std::string servers;
  std::string https_server;
  Authority::Terms terms{.durability = Durability::kLasting};
};

absl::Status Issue(const Authority& authority, const CredentialsFlags& flags) {
  using Role = Identity::Role;
  const std::filesystem::path folder = flags.output;
  const std::string name = flags.name.empty() ? flags.role : flags.name;
  if (flags.role == "client")
    return authority.WriteClientFiles(flags.servers, flags.https_server, folder);
  if (flags.role == "etcd") return authority.EquipForEtcd(name, folder, flags.terms);
  if (flags.role == "agent")
    return authority.Equip({Role::kAgent, name, {name}}, folder, flags.terms);
  if (flags.role == kSchedulerName)
    return authority.Equip({Role::kScheduler, name}, folder, flags.terms);
  if (flags.role == kControllerManagerName)
    return authority.Equip({Role::kControllerManager, name}, folder, flags.terms);
  absl::Status status = authority.Equip({Role::kApiServer, name}, folder, flags.terms);
  if (status.ok())
    status = authority.EquipForEtcd(name, folder / "etcd", {.durability = Durability::kLasting});
  return status;
}

absl::Status WriteRoleCredentials(const CredentialsFlags& flags) {
  if (flags.role == "client" &&
      !(CheckAddresses(flags.servers).ok() && TcpAddress::Parse(flags.https_server))) {
    return absl::InvalidArgumentError(
        "a client needs --server HOST:PORT[,...] and --https-server HOST:PORT");
  }
  if (flags.terms.lifetime < absl::Seconds(10) || flags.terms.lifetime > kAuthorityLifetime) {
    return absl::InvalidArgumentError("--lifetime must be from 10s to 87600h");
  }
  const absl::StatusOr<Authority> authority = Authority::Open(flags.authority);
  absl::Status status = authority.ok() ? Issue(*authority, flags) : authority.status();
  if (status.ok())
    std::cout << "Wrote the " << flags.role << "'s credentials to " << flags.output << ".\n";
  return status;
}

}  // namespace

void AddCredentialsCommand(Command& program) {
  auto flags = std::make_shared<CredentialsFlags>();
  Command command =
      program.Subcommand("credentials", "Make the certificates for a process on another machine");
  command.Option("role", flags->role, "Whose")
      .OneOf({kApiServerName, kControllerManagerName, kSchedulerName, "agent", "etcd", "client"})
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
      .Option("--host", flags->terms.hosts,
              "A name or IP address at which it serves; may be repeated")
      .Placeholder("HOST");
  command.Option("--lifetime", flags->terms.lifetime,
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

}  // namespace pinnace
