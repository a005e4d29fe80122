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

// The files of a local cluster.
//
//   pinnace.json             the settings; a folder that has it is a cluster's
//   pinnace.lock             held by whichever command is changing the cluster
//   address, ca.crt, token   for gRPC clients
//   addresses                with several api-servers, all of theirs
//   kubeconfig               for kubectl
//   ui-login.html            takes a browser to the dashboard, with the token
//   metrics/NAME.json        with --metrics, where each process serves them
//   data/                    the api-server's database, or those of the cluster's own etcd
//   authority/               the certificate authority's key
//   processes/NAME/          a process's credentials, an agent's nodes, an api-server's mark
//   NAME.pid, logs/, locks/  see Daemon
//
// Anything else, in those subfolders too, is the user's and is left alone. own_files.h tells which
// is which.
class ClusterFolder {
 public:
  explicit ClusterFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path data() const;
  std::filesystem::path authority() const;
  std::filesystem::path metrics() const;
  std::filesystem::path processes() const;
  std::filesystem::path process(const std::string& name) const;

  // Whether it is missing, or holds nothing but the lock.
  bool IsUnused() const;
  bool HasCluster() const;
  // Whether cluster.db needs its log, as it does until the api-server has stopped in good order.
  bool HasUncheckpointedCommits() const;
  // OK if it has a cluster, and otherwise says what the user can do.
  absl::Status RequireCluster() const;

  // Makes the folder if need be, and locks it. Refuses one where a new cluster would overwrite
  // something.
  absl::StatusOr<Handle> Claim() const;
  // For a new cluster: refuses if its agents would overwrite something.
  absl::Status CheckVacantFor(const std::vector<AgentSettings>& agents) const;
  // Waits until no other command is changing the cluster, which must exist.
  absl::StatusOr<Handle> Lock() const;

  absl::StatusOr<Settings> Load() const;
  absl::Status Save(const Settings& settings) const;

  // Deletes what Pinnace wrote, and the folder if that leaves it empty. Hold the lock, and stop the
  // processes first.
  absl::Status Wipe() const;

 private:
  absl::Status CheckVacant() const;

  std::filesystem::path path_;
};

}  // namespace pinnace::local
