#include "tools/local/admin/compose.h"

#include <system_error>

#include "libs/base/files.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/well_known.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/authority.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/settings.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

// Writes a store mark (see libs/contracts/store_mark.h) for each api-server that lacks one. The
// mark says whether the cluster has had a store. Release 0.1.0 left no marks, so an existing
// authority is the sign that the cluster has run. Call this before the authority is made.
absl::Status MarkStore(const ComposeOptions& options) {
  const bool had_etcd = Authority::Exists(fs::path(options.authority) / kEtcdCredentialsFolder);
  const bool had_sqlite = !had_etcd && Authority::Exists(options.authority);
  const bool had_store = options.ha ? had_etcd : had_sqlite;
  std::vector<std::string> servers = {kApiServerName};
  if (options.ha) servers.push_back(SecondOf(kApiServerName));
  for (const std::string& server : servers) {
    const fs::path folder = fs::path(options.credentials) / server;
    const fs::path mark = folder / (options.ha ? kEtcdMarkFile : kSqliteMarkFile);
    std::error_code ignored;  // Writing the mark reports any problem with the folder.
    if (fs::exists(mark, ignored)) continue;
    fs::create_directories(folder, ignored);
    absl::Status status = WriteStoreMark(mark, {.revision = had_store ? 1 : 0});
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

// Returns the identity of each of Pinnace's own processes.
std::vector<Identity> ComposeServices(const ComposeOptions& options) {
  using Role = Identity::Role;
  const std::vector<Identity> control_plane = {{Role::kApiServer, kApiServerName},
                                               {Role::kControllerManager, kControllerManagerName},
                                               {Role::kScheduler, kSchedulerName}};
  std::vector<Identity> services = control_plane;
  if (options.ha) {
    for (const Identity& first : control_plane) {
      services.push_back({first.role, SecondOf(first.name)});
    }
  }
  for (const std::string& node : options.nodes) {
    services.push_back({.role = Role::kAgent, .name = node, .nodes = {node}});
  }
  return services;
}

}  // namespace

absl::Status InitCompose(const fs::path& client_folder, const ComposeOptions& options) {
  if (ClusterFolder(client_folder).HasCluster()) {
    return absl::FailedPreconditionError(
        "the folder for clients holds a cluster of `pinnace up`; move it, or delete it with "
        "`pinnace down --wipe`");
  }
  if (absl::Status status = MarkStore(options); !status.ok()) return status;
  const absl::StatusOr<Authority> authority = Authority::Open(options.authority);
  if (!authority.ok()) return authority.status();

  absl::Status status = WriteFile(client_folder / kComposeMarkFile, "");
  for (const Identity& service : ComposeServices(options)) {
    const fs::path credentials = fs::path(options.credentials) / service.name;
    const bool is_api_server = service.role == Identity::Role::kApiServer;
    // Either api-server may answer at the other's address.
    Authority::CertificateOptions certificate;
    if (is_api_server) certificate.hosts = {kApiServerName, SecondOf(kApiServerName)};
    status.Update(authority->IssueCredentials(service, credentials, certificate));
    if (is_api_server && options.ha) {
      status.Update(
          authority->IssueEtcdCredentials(service.name, credentials / kEtcdCredentialsFolder, {}));
    }
  }
  if (options.ha) {
    for (int i = 0; i < kEtcdMembers; ++i) {
      const std::string name = EtcdMemberName(i);
      const fs::path credentials = fs::path(options.credentials) / name;
      status.Update(authority->IssueEtcdCredentials(name, credentials, {.hosts = {name}}));
    }
  }
  status.Update(
      authority->WriteClientFiles(options.grpc_address, options.https_address, client_folder));
  return status;
}

}  // namespace pinnace::local
