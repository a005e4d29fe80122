#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libs/base/event_loop.h"
#include "libs/base/subprocess.h"
#include "libs/client/informer.h"
#include "tools/drill/clusters/target_cluster.h"
#include "tools/drill/drill.h"
#include "tools/inspect/warnings.h"
#include "tools/local/connection.h"
#include "tools/local/feedback.h"

namespace pinnace::drill {

// Starts a cluster of real processes on this machine, with simulated nodes.
absl::StatusOr<std::unique_ptr<TargetCluster>> StartLocalCluster(const ClusterSpec& cluster_spec,
                                                                 const local::Feedback& feedback);

struct ComposeOptions {
  std::string image = "pinnace:local";
  std::string command = "docker compose";  // The words of the command, with spaces between.
};

// Starts a cluster with a container for each process, whose nodes run real containers. `warn` is
// told if the containers cannot be removed afterwards.
absl::StatusOr<std::unique_ptr<TargetCluster>> StartComposeCluster(const ClusterSpec& cluster_spec,
                                                                   const ComposeOptions& options,
                                                                   inspect::WarningHandler warn);

// What a local cluster and a compose cluster share: a temporary folder, a connection, and the wall
// clock. While such a cluster exists, SIGINT, SIGTERM, SIGHUP and SIGPIPE make waits fail instead
// of ending the program, so that the program can clean up.
class RealTargetCluster : public TargetCluster {
 public:
  RealTargetCluster();
  ~RealTargetCluster() override;

  void Observe(Observer observer) override;
  bool is_coherent() const override { return informer_->connected(); }
  absl::Time Now() const override { return absl::Now(); }
  absl::StatusOr<bool> RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) override;
  absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch) override;
  absl::StatusOr<v1::ExplainResponse> Explain(const ObjectKey& pod) override;
  absl::Status Inject(const std::vector<v1::Fault>& faults) override;
  absl::Status Heal(const v1::Fault& fault) override;

 protected:
  enum class Control { kKill, kStart, kFreeze, kThaw };

  // Whether the component or node has a process of its own. A node that shares its agent has none.
  virtual bool HasProcess(const std::string& name) const = 0;
  virtual absl::Status ControlProcesses(Control control, const std::vector<std::string>& names) = 0;

  // Makes the temporary folder, which is deleted with this object.
  absl::Status MakeFolder();
  // Arranges that if this program dies, even of SIGKILL, another process runs `command` and deletes
  // the folder. `command` may be empty, and replaces the command of any earlier call.
  void CleanUpIfKilled(const std::vector<std::string>& command);
  const std::filesystem::path& folder() const { return folder_; }
  // Connects to the cluster whose folder is `cluster`, and returns once its objects are being
  // watched.
  absl::Status Connect(const std::filesystem::path& cluster);
  // Runs a program, and returns its output. The observer is told of changes while the program runs.
  absl::StatusOr<std::string> Execute(const std::vector<std::string>& command);

 private:
  // Whether the fault is carried out on a real process, and not by the Faults service.
  bool IsForProcess(const v1::Fault& fault) const;
  // Waits until `done` is true, and fails if the api-server takes too long for that.
  absl::Status Await(absl::FunctionRef<bool()> done);

  std::vector<Handle> signal_handlers_;  // Each restores the former handler of a signal.
  std::filesystem::path folder_;
  EventLoop cleaner_loop_;  // This loop is never run, as the cleaner has nothing to report.
  std::optional<Subprocess> cleaner_;  // The process that CleanUpIfKilled() starts.
  std::unique_ptr<local::Connection> connection_;
  std::unique_ptr<Informer> informer_;
  Observer observer_;
};

}  // namespace pinnace::drill
