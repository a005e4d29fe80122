#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/executor.h"
#include "tools/local/settings.h"

namespace pinnace::local {

inline constexpr char kLoginPageFile[] = "ui-login.html";

// Files in the folder of one process, beside its credentials.
inline constexpr char kNodesFile[] = "nodes.json";             // An agent's --nodes-file.
inline constexpr char kSchedulerConfigFile[] = "config.json";  // A scheduler's --scheduler-config.
inline constexpr char kAnnouncementFile[] = "serving.json";    // An api-server's --announce.

// The files of a local cluster.
//
//   pinnace.json             the settings; a folder that has it is a cluster's
//   pinnace.lock             held by whichever command is changing the cluster
//   address, ca.crt, token   for gRPC clients
//   addresses                every api-server's address, if there are several
//   kubeconfig               for kubectl
//   ui-login.html            takes a browser to the dashboard, with the token
//   metrics/NAME.json        with --metrics, where each process serves them
//   data/                    the api-server's database, or those of the cluster's own etcd
//   authority/               the certificate authority's key
//   processes/NAME/          a process's credentials, an agent's nodes, an api-server's mark
//   NAME.pid, logs/, locks/  see Daemon
//
// Anything else, in those subfolders too, is the user's and is left alone. own_files.h lists the
// files that Pinnace writes.
class ClusterFolder {
 public:
  explicit ClusterFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path data() const;
  std::filesystem::path authority() const;
  // Returns the file in which a process says where it serves metrics.
  std::filesystem::path metrics_target(const std::string& process) const;
  std::filesystem::path processes() const;
  std::filesystem::path process(const std::string& name) const;

  // Returns whether the folder is missing, or holds nothing but the lock.
  bool IsUnused() const;
  bool HasCluster() const;
  // Returns whether cluster.db needs its write-ahead log, as it does until the api-server has
  // stopped in good order.
  bool HasUncheckpointedCommits() const;
  // Returns OK if the folder has a cluster, and otherwise an error that says what the user can do.
  absl::Status RequireCluster() const;

  // Makes the folder if need be, and locks it. Refuses a folder in which a new cluster would
  // overwrite something.
  absl::StatusOr<Handle> CreateAndLock() const;
  // Fails if the files of a new cluster's agents would overwrite something.
  absl::Status CheckNoConflictWithAgents(const std::vector<AgentSettings>& agents) const;
  // Locks the folder, waiting until no other command is changing the cluster. The cluster must
  // exist.
  absl::StatusOr<Handle> Lock() const;

  // Load() reads the settings, and Save() writes them.
  absl::StatusOr<Settings> Load() const;
  absl::Status Save(const Settings& settings) const;

  // Deletes what Pinnace wrote, and the folder if that leaves it empty. Hold the lock, and stop the
  // processes first.
  absl::Status Wipe() const;

 private:
  // Fails if the folder has no cluster, and a new control plane would overwrite something in it.
  absl::Status CheckNoConflict() const;

  std::filesystem::path path_;
};

}  // namespace pinnace::local
