#include "tools/local/cluster/stopping.h"

#include <csignal>
#include <string>
#include <vector>

#include <absl/strings/match.h>

#include "tools/local/cluster/own_files.h"
#include "tools/local/daemon.h"

namespace pinnace::local {

absl::Status StopAllProcesses(const ClusterFolder& folder) {
  std::vector<Daemon> clients;
  std::vector<Daemon> api_servers;
  std::vector<Daemon> etcd_members;
  for (const std::string& name : OwnProcesses(folder)) {
    if (IsApiServer(name)) {
      api_servers.emplace_back(folder.path(), name);
    } else if (absl::StartsWith(name, "etcd-")) {
      etcd_members.emplace_back(folder.path(), name);
    } else {
      clients.emplace_back(folder.path(), name);
    }
  }
  absl::Status status = Daemon::Stop(clients, SIGTERM);
  status.Update(Daemon::Stop(api_servers, SIGTERM));
  // etcd loses nothing to SIGKILL. After SIGTERM it would spend seconds looking for a new leader.
  status.Update(Daemon::Stop(etcd_members, SIGKILL));
  return status;
}

absl::Status RemoveUnlistedAgents(const ClusterFolder& folder, const Settings& settings) {
  for (const std::string& name : OwnProcesses(folder)) {
    if (settings.HasProcess(name)) continue;
    absl::Status status = Daemon::Stop({Daemon(folder.path(), name)}, SIGKILL);
    if (!status.ok()) return status;
    status = DeleteOwnFiles(folder, FilesOfProcess(folder, name));
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

}  // namespace pinnace::local
