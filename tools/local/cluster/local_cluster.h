#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "pinnace/v1/node.pb.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/cluster/up_plan.h"
#include "tools/local/feedback.h"

namespace pinnace::local {

struct ProcessState {
  std::string name;
  std::optional<pid_t> pid;  // Nothing if it is not running.
  std::filesystem::path log;
  std::vector<std::string> running_nodes;
  std::vector<std::string> stopped_nodes;
};

// A cluster of processes on this machine, kept in one folder.
//
//   LocalCluster cluster("/tmp/test");
//   absl::Status status = cluster.Up({.nodes = 5, .grpc_port = 0}).status();
//   status.Update(cluster.StopNodes({"node-2"}));
//   status.Update(cluster.Wipe());
//
// The object holds no state, and the processes outlive it. Each call blocks until its work is done,
// and takes turns with calls on the same folder from any process. After a call that failed or was
// cut short, Up() makes the cluster whole.
class LocalCluster {
 public:
  // `programs` is the folder of the four services: by default, that of the running program.
  explicit LocalCluster(const std::filesystem::path& folder,
                        const std::filesystem::path& programs = {}, Feedback feedback = {});

  // Starts whatever is not running, stopped nodes included, heals every fault, and waits until
  // every node is Ready.
  absl::StatusOr<UpReport> Up(const UpOptions& options) const;
  // Stops every process and keeps the data. An SQLite database is left whole in one file.
  absl::Status Down() const;
  // Stops every process and deletes the cluster's files.
  absl::Status Wipe() const;

  // Starts one process, unless it is running. Only an api-server is waited for.
  absl::Status StartProcess(const std::string& name) const;

  // The control plane, then the agents.
  absl::StatusOr<std::vector<ProcessState>> Processes() const;

  // Waits until the node is Ready, and returns its name. A node with no name becomes the next
  // numbered one, and is in that one's zone unless it has a zone label.
  absl::StatusOr<std::string> AddNode(const v1::Node& node) const;
  // Stops the nodes for good, and deletes their objects.
  absl::Status RemoveNodes(const std::vector<std::string>& names) const;
  // Crashes the nodes: the cluster learns of it only from their silence. Their containers restart
  // when they return.
  absl::Status StopNodes(const std::vector<std::string>& names) const;
  // For nodes whose agents the caller has killed: their containers restart when they return. A name
  // that is no node's is ignored.
  absl::Status MarkStopped(const std::vector<std::string>& names) const;
  // Waits until they are Ready again.
  absl::Status StartNodes(const std::vector<std::string>& names) const;

 private:
  absl::StatusOr<UpReport> TryUp(const UpOptions& options) const;

  ClusterFolder folder_;
  std::filesystem::path programs_;
  Feedback feedback_;
};

}  // namespace pinnace::local
