#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "tools/local/cluster/local_cluster.h"
#include "tools/local/connection.h"

namespace pinnace::bench {

// Must() throws on an error, because a benchmark that goes wrong has no figure to report. The
// benchmark's cluster is wiped as the exception unwinds.
void Must(const absl::Status& status);
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// Returns a new folder beside the programs. /tmp is avoided because it may be in memory, where a
// sync costs nothing.
std::filesystem::path ScratchFolder(const std::string& purpose);

double SecondsSince(absl::Time start);

// A fresh cluster of real processes, which is wiped when this object is destroyed.
class BenchCluster {
 public:
  explicit BenchCluster(int nodes, const std::string& store = "");

  const std::filesystem::path& folder() const { return folder_; }
  const local::LocalCluster& processes() const { return cluster_; }
  local::Connection& connection() { return *connection_; }
  double start_seconds() const { return start_seconds_; }

  // CpuTime() and PssMebibytes() are sums over the cluster's processes.
  absl::Duration CpuTime() const;
  double PssMebibytes() const;
  double DatabaseMebibytes() const;
  // How often a node has been found unreachable.
  size_t NodesLost();

  Revision CurrentRevision();
  // Waits until `count` pods have come to match the field selector, after the revision `after`.
  void AwaitPods(const std::string& fields, Revision after, size_t count);

  struct Rate {
    double seconds = 0;
    double pods_per_second = 0;
    double cpu_microseconds = 0;  // The CPU time for each pod.
  };
  // Measures from sending `writes` until a watch has seen `pods` pods Running.
  Rate Run(std::vector<Write> writes, int pods);

 private:
  std::vector<pid_t> Pids() const;

  const std::filesystem::path folder_;
  const local::LocalCluster cluster_;
  const Handle wipe_;
  double start_seconds_ = 0;
  std::unique_ptr<local::Connection> connection_;
};

}  // namespace pinnace::bench
