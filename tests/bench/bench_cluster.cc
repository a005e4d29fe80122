#include "tests/bench/bench_cluster.h"

#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/base/files.h"

namespace pinnace {

absl::StatusOr<std::unique_ptr<BenchCluster>> BenchCluster::Start(int nodes) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe")
                                           .replace_filename(absl::StrCat("bench-", getpid()));
  std::unique_ptr<BenchCluster> bench(new BenchCluster(folder));
  const absl::Time asked = absl::Now();
  const absl::StatusOr<UpReport> up = bench->cluster_.Up({.nodes = nodes, .grpc_port = 0});
  if (!up.ok()) return up.status();
  bench->start_time_ = absl::Now() - asked;

  const absl::StatusOr<std::vector<ProcessState>> processes = bench->cluster_.Processes();
  if (!processes.ok()) return processes.status();
  for (const ProcessState& process : *processes) bench->pids_.push_back(process.pid.value_or(0));
  absl::StatusOr<std::unique_ptr<Connection>> connection = Connection::Open(folder);
  if (!connection.ok()) return connection.status();
  bench->connection_ = *std::move(connection);
  return bench;
}

BenchCluster::~BenchCluster() { cluster_.Wipe().IgnoreError(); }

absl::Duration BenchCluster::CpuTime() const {
  absl::Duration total;
  for (const pid_t pid : pids_) {
    clockid_t clock = 0;
    timespec used{};
    if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0) {
      total += absl::DurationFromTimespec(used);
    }
  }
  return total;
}

double BenchCluster::PssMebibytes() const {
  double kibibytes = 0;
  for (const pid_t pid : pids_) {
    const std::string rollup = ReadFile(absl::StrCat("/proc/", pid, "/smaps_rollup")).value_or("");
    if (const size_t at = rollup.find("Pss:"); at != std::string::npos) {
      kibibytes += std::strtod(rollup.c_str() + at + 4, nullptr);
    }
  }
  return kibibytes / 1024;
}

}  // namespace pinnace
