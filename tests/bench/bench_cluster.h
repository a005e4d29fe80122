#pragma once

#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "tools/pinnace/connection.h"
#include "tools/pinnace/local/local_cluster.h"

namespace pinnace {

// A fresh cluster of real processes, which is wiped when this goes.
class BenchCluster {
 public:
  // Its folder is made beside the programs, since /tmp may be in memory, where a sync is free.
  static absl::StatusOr<std::unique_ptr<BenchCluster>> Start(int nodes);
  ~BenchCluster();

  Connection& connection() { return *connection_; }
  absl::Duration start_time() const { return start_time_; }

  // Both are sums over the cluster's processes.
  absl::Duration CpuTime() const;
  double PssMebibytes() const;

 private:
  explicit BenchCluster(const std::filesystem::path& folder) : cluster_(folder) {}

  LocalCluster cluster_;
  std::vector<pid_t> pids_;
  absl::Duration start_time_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace pinnace
