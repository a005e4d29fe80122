#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "libs/base/subprocess.h"
#include "libs/client/informer.h"
#include "tools/drill/clusters/target_cluster.h"
#include "tools/drill/drill.h"
#include "tools/inspect/warnings.h"
#include "tools/local/connection.h"
#include "tools/local/feedback.h"

namespace pinnace::drill {

// Real processes on this machine, with simulated nodes.
absl::StatusOr<std::unique_ptr<TargetCluster>> StartLocalCluster(const ClusterSpec& cluster_spec,
                                                                 const local::Feedback& feedback);

struct ComposeOptions {
  std::string image = "pinnace:local";
  std::string command = "docker compose";  // Words, with spaces between.
};

// A container for each process, and nodes that run real containers.
absl::StatusOr<std::unique_ptr<TargetCluster>> StartComposeCluster(const ClusterSpec& cluster_spec,
                                                                   const ComposeOptions& options,
                                                                   inspect::WarningHandler warn);

// What those two share: a temporary folder, a connection, and the wall clock. While one exists,
// SIGINT, SIGTERM and SIGHUP make waits fail instead of ending the program, so that it can
// clean up.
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

  // False for a node that shares its agent.
  virtual bool HasProcess(const std::string& name) const = 0;
  virtual absl::Status ControlProcesses(Control control, const std::vector<std::string>& names) = 0;

  absl::Status MakeFolder();
  // If this program dies, even of SIGKILL, another process runs `command`, which may be empty, and
  // deletes the folder. It replaces the command of any earlier call.
  void CleanUpIfKilled(const std::vector<std::string>& command);
  const std::filesystem::path& folder() const { return folder_; }
  // Returns once the cluster in that folder is being followed.
  absl::Status Connect(const std::filesystem::path& cluster);
  // The observer is kept informed while the program runs.
  absl::StatusOr<std::string> Execute(const std::vector<std::string>& command);

 private:
  bool IsForProcess(const v1::Fault& fault) const;
  absl::Status Await(absl::FunctionRef<bool()> done);

  std::vector<Handle> signal_handlers_;  // Each puts the former handler back.
  std::filesystem::path folder_;
  EventLoop cleaner_loop_;  // It is never run, as the cleaner has nothing to report.
  std::optional<Subprocess> cleaner_;
  std::unique_ptr<local::Connection> connection_;
  std::unique_ptr<Informer> informer_;
  Observer observer_;
};

}  // namespace pinnace::drill
