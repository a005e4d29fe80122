#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "libs/base/files.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/well_known.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/authority.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/pinnace/cluster/commands.h"

namespace pinnace::cli {
namespace {

namespace fs = std::filesystem;
using Role = Identity::Role;

struct InitFlags {
  std::string authority;
  std::string credentials;
  std::string grpc_address;
  std::string https_address;
  std::vector<std::string> nodes;
  bool ha = false;
};

// Gives each api-server that has no mark one that says whether there has been a store. Release
// 0.1.0 left no marks, but only a cluster that has run has an authority. So this comes before the
// authority is made.
absl::Status MarkStore(const InitFlags& flags) {
  const bool had_etcd = local::Authority::Exists(fs::path(flags.authority) / "etcd");
  const bool had_store =
      flags.ha ? had_etcd : local::Authority::Exists(flags.authority) && !had_etcd;
  std::vector<std::string> servers = {kApiServerName};
  if (flags.ha) servers.push_back(local::SecondOf(kApiServerName));
  for (const std::string& server : servers) {
    const fs::path folder = fs::path(flags.credentials) / server;
    const fs::path mark = folder / (flags.ha ? kEtcdMarkFile : kSqliteMarkFile);
    std::error_code ignored;  // Writing the file reports it.
    if (fs::exists(mark, ignored)) continue;
    fs::create_directories(folder, ignored);
    absl::Status status = WriteStoreMark(mark, {.revision = had_store ? 1 : 0});
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status Init(const fs::path& folder, const InitFlags& flags) {
  if (local::ClusterFolder(folder).HasCluster()) {
    return absl::FailedPreconditionError(
        "the folder for clients holds a cluster of `pinnace up`; move it, or delete it with "
        "`pinnace down --wipe`");
  }
  if (absl::Status status = MarkStore(flags); !status.ok()) return status;
  const absl::StatusOr<local::Authority> authority = local::Authority::Open(flags.authority);
  if (!authority.ok()) return authority.status();

  std::vector<Identity> services = {{Role::kApiServer, kApiServerName},
                                    {Role::kControllerManager, kControllerManagerName},
                                    {Role::kScheduler, kSchedulerName}};
  if (flags.ha) {
    for (const Identity& first : std::vector(services)) {
      services.push_back({first.role, local::SecondOf(first.name)});
    }
  }
  for (const std::string& node : flags.nodes) services.push_back({Role::kAgent, node, {node}});
  absl::Status status = WriteFile(folder / local::kComposeMarkFile, "");
  for (const Identity& service : services) {
    const fs::path credentials = fs::path(flags.credentials) / service.name;
    const bool serves_api = service.role == Role::kApiServer;
    // Either api-server may answer at the other's address.
    local::Authority::Terms terms;
    if (serves_api) terms.hosts = {kApiServerName, local::SecondOf(kApiServerName)};
    status.Update(authority->Equip(service, credentials, terms));
    if (serves_api && flags.ha) {
      status.Update(authority->EquipForEtcd(service.name, credentials / "etcd", {}));
    }
  }
  for (int i = 0; flags.ha && i < local::kEtcdMembers; ++i) {
    const std::string name = local::EtcdMemberName(i);
    status.Update(
        authority->EquipForEtcd(name, fs::path(flags.credentials) / name, {.hosts = {name}}));
  }
  status.Update(authority->WriteClientFiles(flags.grpc_address, flags.https_address, folder));
  return status;
}

}  // namespace

void AddComposeInitCommand(Command& program, const GlobalOptions& globals) {
  auto flags = std::make_shared<InitFlags>();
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
  init.OnRun([flags, &globals] { return Init(globals.Folder(), *flags); });
}

}  // namespace pinnace::cli
