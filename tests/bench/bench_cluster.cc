#include "tests/bench/bench_cluster.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/base/files.h"

namespace pinnace::bench {

void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

std::filesystem::path ScratchFolder(const std::string& purpose) {
  return std::filesystem::read_symlink("/proc/self/exe")
      .replace_filename(absl::StrCat("bench-", purpose, "-", getpid()));
}

double SecondsSince(absl::Time start) { return absl::ToDoubleSeconds(absl::Now() - start); }

BenchCluster::BenchCluster(int nodes, const std::string& store)
    : folder_(ScratchFolder("cluster")),
      cluster_(folder_),
      wipe_([this] { cluster_.Wipe().IgnoreError(); }) {
  const absl::Time asked = absl::Now();
  Must(cluster_.Up({.nodes = nodes, .grpc_port = 0, .store = store}));
  start_seconds_ = SecondsSince(asked);
  connection_ = Must(local::Connection::Open(folder_));
}

std::vector<pid_t> BenchCluster::Pids() const {
  std::vector<pid_t> pids;
  for (const local::ProcessState& process : Must(cluster_.Processes())) {
    pids.push_back(process.pid.value_or(0));
  }
  return pids;
}

absl::Duration BenchCluster::CpuTime() const {
  absl::Duration total;
  for (const pid_t pid : Pids()) {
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
  for (const pid_t pid : Pids()) {
    const std::string rollup = ReadFile(absl::StrCat("/proc/", pid, "/smaps_rollup")).value_or("");
    if (const size_t at = rollup.find("Pss:"); at != std::string::npos) {
      kibibytes += std::strtod(rollup.c_str() + at + 4, nullptr);
    }
  }
  return kibibytes / 1024;
}

double BenchCluster::DatabaseMebibytes() const {
  double bytes = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(local::ClusterFolder(folder_).data())) {
    bytes += static_cast<double>(file.file_size());
  }
  return bytes / (1 << 20);
}

size_t BenchCluster::NodesLost() {
  return Must(connection_->List({.kind = &kinds::kEvent,
                                 .field_selector = "reason=NodeNotReady,involvedObject.kind=Node"}))
      .objects.size();
}

Revision BenchCluster::CurrentRevision() {
  return Must(connection_->List({.kind = &kinds::kPriorityClass})).revision;
}

void BenchCluster::AwaitPods(const std::string& fields, Revision after, size_t count) {
  size_t seen = 0;
  Must(connection_->Watch(
      {.selections = {{.kind = &kinds::kPod, .field_selector = fields}}, .after = after},
      [&](const WatchBatch& batch) {
        seen += std::ranges::count(batch.events, WatchEvent::Type::kAdded, &WatchEvent::type);
        return seen >= count ? local::Connection::Next::kStop : local::Connection::Next::kContinue;
      },
      absl::Minutes(10)));
}

BenchCluster::Rate BenchCluster::Run(std::vector<Write> writes, int pods) {
  const Revision before = CurrentRevision();
  const absl::Duration cpu = CpuTime();
  const absl::Time start = absl::Now();
  connection_->client().Commit({.writes = std::move(writes), .return_objects = false},
                               [](const auto& results) {
                                 for (const WriteResult& result : Must(results)) {
                                   Must(result.status);
                                 }
                               });
  AwaitPods("status.phase=Running", before, pods);
  const double seconds = SecondsSince(start);
  return {seconds, pods / seconds, absl::ToDoubleMicroseconds(CpuTime() - cpu) / pods};
}

}  // namespace pinnace::bench
