#include "tools/local/cluster/process_health.h"

#include <algorithm>
#include <future>
#include <iterator>

#include <absl/time/clock.h>

#include "etcd/kv.pb.h"
#include "libs/base/process_probe.h"
#include "libs/object/well_known.h"
#include "libs/pki/credentials.h"
#include "libs/rpc/channel.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/connection_advice.h"
#include "tools/local/daemon.h"

namespace pinnace::local {
namespace {

using HealthState = ProcessHealth::State;

// The timeout is long enough for a healthy process on a very busy machine.
constexpr absl::Duration kProbeTimeout = absl::Seconds(4);
// A component finds an api-server that has just started within half a second.
constexpr absl::Duration kTimeToReconnect = absl::Seconds(2);
constexpr absl::Duration kProbePeriod = absl::Milliseconds(100);

// The etcd member answers a linearizable read only if it is part of a quorum.
absl::Status ReadFromEtcdMember(const std::filesystem::path& credentials_folder, int port) {
  const absl::StatusOr<Credentials> credentials = ReadCredentials(credentials_folder);
  if (!credentials.ok()) return credentials.status();
  Channel channel({.address = LoopbackAddress(port),
                   .credentials = *credentials,
                   .fail_fast = true,
                   .timeout = kProbeTimeout,
                   .pings = false,
                   .headers = {{"hasleader", "true"}}});
  etcdserverpb::RangeRequest request;
  request.set_key("health");
  return channel.CallAndWait("/etcdserverpb.KV/Range", request.SerializeAsString()).status();
}

// A read follows the same path as any user's call: through the listener, the core and the store.
absl::Status ReadFromApiServer(const std::filesystem::path& credentials_folder, int port) {
  const absl::StatusOr<Credentials> credentials = ReadCredentials(credentials_folder);
  if (!credentials.ok()) return credentials.status();
  return ProbeApiServer({.address = LoopbackAddress(port),
                         .credentials = {.ca = credentials->ca, .token = credentials->token},
                         .fail_fast = true,
                         .timeout = kProbeTimeout});
}

// Makes one read from the process's own port. Returns OK for a process that has no port.
absl::Status ReadFromPort(const ClusterFolder& folder, const Settings& settings,
                          const std::string& name) {
  if (name == kApiServerName) return ReadFromApiServer(folder.process(name), settings.ports.grpc);
  if (name == SecondOf(kApiServerName) && settings.second_ports) {
    return ReadFromApiServer(folder.process(name), settings.second_ports->grpc);
  }
  for (size_t i = 0; i < settings.etcd.client_ports.size(); ++i) {
    if (name != EtcdMemberName(i)) continue;
    return ReadFromEtcdMember(folder.process(name), settings.etcd.client_ports[i]);
  }
  return absl::OkStatus();
}

ProcessHealth CheckProcess(const ClusterFolder& folder, const Settings& settings,
                           const ProcessState& process) {
  if (!process.pid) return {HealthState::kStopped};
  if (Daemon(folder.path(), process.name).IsPaused()) {
    return {HealthState::kPaused, "a signal has paused it"};
  }
  const absl::Status self_report = ProbeProcess(*process.pid, kProbeTimeout);
  if (absl::IsDeadlineExceeded(self_report)) {
    return {HealthState::kSilent, std::string(self_report.message())};
  }
  if (absl::IsUnavailable(self_report)) {
    return {HealthState::kNotServing, std::string(self_report.message())};
  }
  const absl::Status read = ReadFromPort(folder, settings, process.name);
  if (read.ok()) return {HealthState::kServing};
  return {HealthState::kNotServing, std::string(read.message())};
}

std::vector<ProcessHealth> CheckAllAtOnce(const ClusterFolder& folder, const Settings& settings,
                                          const std::vector<ProcessState>& processes) {
  std::vector<std::future<ProcessHealth>> checks;
  checks.reserve(processes.size());
  for (const ProcessState& process : processes) {
    checks.push_back(
        std::async(std::launch::async, [&] { return CheckProcess(folder, settings, process); }));
  }
  std::vector<ProcessHealth> healths;
  healths.reserve(checks.size());
  for (std::future<ProcessHealth>& check : checks) healths.push_back(check.get());
  return healths;
}

// Returns whether every process answers, and yet some do not serve, as happens just after a start.
bool MayBeSettling(const std::vector<ProcessHealth>& healths) {
  const auto count = [&](HealthState state) {
    return std::ranges::count(healths, state, &ProcessHealth::state);
  };
  const auto not_serving = count(HealthState::kNotServing);
  return not_serving > 0 && not_serving + count(HealthState::kServing) == std::ssize(healths);
}

}  // namespace

absl::StatusOr<std::vector<ProcessHealth>> CheckProcesses(
    const std::filesystem::path& folder, const std::vector<ProcessState>& processes) {
  const ClusterFolder cluster(folder);
  const absl::StatusOr<Settings> settings = cluster.Load();
  if (!settings.ok()) return settings.status();
  const absl::Time deadline = absl::Now() + kTimeToReconnect;
  while (true) {
    std::vector<ProcessHealth> healths = CheckAllAtOnce(cluster, *settings, processes);
    if (!MayBeSettling(healths) || absl::Now() > deadline) return healths;
    absl::SleepFor(kProbePeriod);
  }
}

}  // namespace pinnace::local
