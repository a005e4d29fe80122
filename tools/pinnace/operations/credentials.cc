#include <arpa/inet.h>

#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/address.h"
#include "libs/base/files.h"
#include "libs/base/text.h"
#include "libs/object/names.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/authority.h"
#include "tools/pinnace/operations/commands.h"

namespace pinnace::cli {
namespace {

struct CredentialsFlags {
  std::string role;
  std::string authority;
  std::string output;
  std::string name;
  std::string servers;
  std::string https_server;
  local::Authority::Terms terms{.durability = Durability::kLasting};
};

absl::Status Issue(const local::Authority& authority, const CredentialsFlags& flags) {
  using Role = Identity::Role;
  const std::filesystem::path folder = flags.output;
  const std::string name = flags.name.empty() ? flags.role : flags.name;
  if (flags.role == "client") {
    return authority.WriteClientFiles(flags.servers, flags.https_server, folder);
  }
  if (flags.role == "etcd") return authority.EquipForEtcd(name, folder, flags.terms);
  if (flags.role == "agent") {
    return authority.Equip({Role::kAgent, name, {name}}, folder, flags.terms);
  }
  if (flags.role == kSchedulerName) {
    return authority.Equip({Role::kScheduler, name}, folder, flags.terms);
  }
  if (flags.role == kControllerManagerName) {
    return authority.Equip({Role::kControllerManager, name}, folder, flags.terms);
  }
  absl::Status status = authority.Equip({Role::kApiServer, name}, folder, flags.terms);
  if (status.ok()) {
    status = authority.EquipForEtcd(name, folder / "etcd", {.durability = Durability::kLasting});
  }
  return status;
}

absl::Status CheckNames(const CredentialsFlags& flags) {
  if (const absl::string_view problem = CheckDnsSubdomain(flags.name);
      !flags.name.empty() && !problem.empty()) {
    return absl::InvalidArgumentError(absl::StrCat("--name: ", problem));
  }
  for (const std::string& host : flags.terms.hosts) {
    if (in6_addr ip{}; inet_pton(AF_INET6, host.c_str(), &ip) == 1 ||
                       CheckDnsSubdomain(absl::AsciiStrToLower(host)).empty()) {
      continue;
    }
    return absl::InvalidArgumentError(absl::StrCat(
        "--host: ", QuotedExcerpt(host),
        " is not one name or IP address; leave out any port, and repeat the flag for each host"));
  }
  return absl::OkStatus();
}

// Neither an authority's key nor another cluster's credentials may be overwritten.
absl::Status CheckOutput(const CredentialsFlags& flags) {
  namespace fs = std::filesystem;
  if (flags.output == "-") {
    return absl::InvalidArgumentError(
        "-o: credentials are several files, so name a folder and not standard output");
  }
  const auto read = [](const fs::path& file) { return ReadFile(file).value_or(""); };
  const fs::path authority = fs::path(flags.authority) / (flags.role == "etcd" ? "etcd" : "");
  const std::string ca = read(fs::path(flags.output) / local::kCaFile);
  if (std::error_code ignored;
      fs::weakly_canonical(fs::absolute(flags.output, ignored) / "x", ignored) ==
          fs::weakly_canonical(fs::absolute(flags.authority, ignored) / "x", ignored) ||
      (!ca.empty() && ca == read(fs::path(flags.output) / "tls.crt"))) {
    return absl::InvalidArgumentError(
        "-o is an authority's folder; give each process one of its own");
  }
  if (ca.empty() || ca == read(authority / local::kCaFile)) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      flags.output,
      " holds credentials from another authority; check --authority, or remove that folder"));
}

absl::Status WriteRoleCredentials(const CredentialsFlags& flags) {
  if (absl::Status status = CheckNames(flags); !status.ok()) return status;
  if (absl::Status status = CheckOutput(flags); !status.ok()) return status;
  if (flags.role == "client" &&
      !(CheckAddresses(flags.servers).ok() && TcpAddress::Parse(flags.https_server))) {
    return absl::InvalidArgumentError(
        "a client needs --server HOST:PORT[,...] and --https-server HOST:PORT");
  }
  if (flags.terms.lifetime < absl::Seconds(10) || flags.terms.lifetime > kAuthorityLifetime) {
    return absl::InvalidArgumentError("--lifetime must be from 10s to 87600h");
  }
  const bool is_new = !local::Authority::Exists(flags.authority);
  const absl::StatusOr<local::Authority> authority = local::Authority::Open(flags.authority);
  if (is_new && authority.ok()) std::cout << "Made a new authority in " << flags.authority << ".\n";
  absl::Status status = authority.ok() ? Issue(*authority, flags) : authority.status();
  if (status.ok()) {
    std::cout << "Wrote the " << flags.role << "'s credentials to " << flags.output << ".\n";
  }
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
              "A name or IP address at which it serves; may be repeated (default: only loopback)")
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

}  // namespace pinnace::cli
