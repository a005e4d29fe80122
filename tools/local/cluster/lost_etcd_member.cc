#include "tools/local/cluster/lost_etcd_member.h"

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include <absl/strings/str_cat.h>

#include "tools/local/cluster/own_files.h"
#include "tools/local/daemon.h"
#include "tools/local/folder_path.h"
#include "tools/local/shell_word.h"

namespace pinnace::local {
namespace {

// etcd reads this variable itself. The variable makes a member join the others instead of beginning
// a new cluster.
constexpr char kJoinVariable[] = "ETCD_INITIAL_CLUSTER_STATE";

// Returns the shell commands that replace the member with the index `lost`.
std::string StepsToReplace(const ClusterFolder& folder, const EtcdSettings& etcd, size_t lost) {
  const std::string name = EtcdMemberName(lost);
  const size_t healthy = lost == 0 ? 1 : 0;
  const std::filesystem::path credentials = folder.process(EtcdMemberName(healthy));
  return absl::StrCat("  export ETCDCTL_ENDPOINTS=https://127.0.0.1:", etcd.client_ports[healthy],
                      "\n  export ETCDCTL_CACERT=", ShellWord(credentials / "ca.crt"),
                      "\n  export ETCDCTL_CERT=", ShellWord(credentials / "tls.crt"),
                      "\n  export ETCDCTL_KEY=", ShellWord(credentials / "tls.key"),
                      "\n  etcdctl member remove $(etcdctl member list | grep ' ", name,
                      ",' | cut -d, -f1)", "\n  etcdctl member add ", name,
                      " --peer-urls=https://127.0.0.1:", etcd.peer_ports[lost], "\n  ",
                      kJoinVariable, "=existing ", ProgramFor(folder.path()), " up");
}

}  // namespace

absl::Status CheckNoMemberIsLost(const ClusterFolder& folder, const Settings& settings,
                                 Launcher& launcher) {
  if (settings.awaits_store || std::getenv(kJoinVariable) != nullptr) return absl::OkStatus();
  const std::vector<std::string> members = settings.EtcdMembers();
  std::vector<size_t> lost;
  for (size_t i = 0; i < members.size(); ++i) {
    std::error_code ignored;
    const bool has_data =
        std::filesystem::exists(EtcdMemberFolder(folder, members[i]) / "wal", ignored);
    if (!has_data) lost.push_back(i);
  }
  if (lost.size() != 1) return absl::OkStatus();

  const std::string& name = members[lost[0]];
  if (Daemon(folder.path(), name).Pid()) return absl::OkStatus();
  for (const std::string& member : members) {
    if (member == name) continue;
    if (absl::Status status = launcher.RunControlProcess(settings, member); !status.ok()) {
      return status;
    }
  }
  return absl::FailedPreconditionError(absl::StrCat(
      name, " has lost its data in ", (folder.data() / name).string(),
      "\nThe other members of etcd have the whole cluster, and are running. Put the folder back, "
      "or replace the member with these commands. Repeat one that fails in etcd's first five "
      "seconds.\n",
      StepsToReplace(folder, settings.etcd, lost[0])));
}

}  // namespace pinnace::local
