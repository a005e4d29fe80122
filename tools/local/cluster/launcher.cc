#include "tools/local/cluster/launcher.h"

#include <algorithm>
#include <csignal>
#include <system_error>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>
#include <boost/json.hpp>

#include "libs/base/files.h"
#include "libs/object/well_known.h"
#include "libs/pki/credentials.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/own_etcd.h"
#include "tools/local/fault_calls.h"
#include "tools/local/folder_path.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;
using Role = Identity::Role;

constexpr char kNodesFile[] = "nodes.json";
constexpr char kConfigFile[] = "config.json";
constexpr char kAnnounceFile[] = "serving.json";
constexpr absl::Duration kPatience = absl::Seconds(60);
constexpr absl::Duration kPatienceForEtcd = absl::Seconds(20);
constexpr absl::Duration kLivenessInterval = absl::Milliseconds(250);

std::string Loopback(int port) { return absl::StrCat("127.0.0.1:", port); }

// Waits for a running api-server to say on which ports it serves.
absl::StatusOr<Ports> AwaitAnnouncement(const Daemon& server, const fs::path& file) {
  const absl::Time deadline = absl::Now() + kPatience;
  while (absl::Now() < deadline) {
    boost::json::error_code error;
    const boost::json::value announced = boost::json::parse(ReadFile(file).value_or(""), error);
    const auto port = [&](const char* pointer) {
      const boost::json::value* number = announced.find_pointer(pointer, error);
      return number != nullptr ? number->to_number<int>(error) : 0;
    };
    if (announced.is_object()) return Ports{port("/grpcPort"), port("/httpsPort")};
    if (!server.Pid()) return server.Failure("ended as it started");
    absl::SleepFor(absl::Milliseconds(1));
  }
  return server.Failure("has not begun to serve");
}

}  // namespace

std::vector<std::string> RunningNodes(const ClusterFolder& folder, const std::string& agent) {
  if (!Daemon(folder.path(), agent).Pid()) return {};
  // Each start gives an agent a certificate for exactly the nodes that it is to run.
  const Credentials credentials = ReadCredentials(folder.process(agent)).value_or(Credentials());
  return IdentityOf(credentials.own.certificate).value_or(Identity()).nodes;
}

Launcher::Launcher(ClusterFolder folder, fs::path programs, Authority authority,
                   Reporting reporting, Feedback feedback)
    : folder_(std::move(folder)),
      programs_(std::move(programs)),
      authority_(std::move(authority)),
      reporting_(reporting),
      feedback_(std::move(feedback)) {}

absl::Status Launcher::Start(const Identity& identity, const std::string& program,
                             const std::vector<std::string>& flags) {
  const fs::path credentials = folder_.process(identity.name);
  if (absl::Status status = authority_.Equip(identity, credentials, {}); !status.ok()) {
    return status;
  }
  std::vector<std::string> command = {programs_ / ("pinnace-" + program), "--credentials",
                                      credentials, "--answer-probes"};
  command.insert(command.end(), flags.begin(), flags.end());
  if (reporting_.json_logs) command.emplace_back("--log-format=json");
  const fs::path target = folder_.metrics() / (identity.name + ".json");
  if (std::error_code ignored; reporting_.metrics) {
    command.insert(command.end(), {"--metrics-listen", Loopback(0), "--metrics-target", target});
  } else {
    fs::remove(target, ignored);
  }
  return started_.emplace_back(folder_.path(), identity.name).Start(command);
}

absl::Status Launcher::StartClient(const Identity& identity, const std::string& program,
                                   std::vector<std::string> flags) {
  const absl::StatusOr<std::string> address = ReadAddresses(folder_.path());
  if (!address.ok()) return address.status();
  flags.insert(flags.end(), {"--server", *address});
  return Start(identity, program, flags);
}

absl::Status Launcher::RunEtcdMember(const Settings& settings, size_t member) {
  const std::string name = EtcdMemberName(member);
  if (Daemon(folder_.path(), name).Pid()) return absl::OkStatus();
  if (absl::Status status = authority_.EquipForEtcd(name, folder_.process(name), {});
      !status.ok()) {
    return status;
  }
  return started_.emplace_back(folder_.path(), name)
      .Start(EtcdCommand(settings.etcd, member, folder_.data() / name, folder_.process(name)));
}

absl::Status Launcher::StartApiServer(const Settings& settings, const std::string& name) {
  if (Daemon(folder_.path(), name).Pid()) return absl::OkStatus();
  const fs::path announcement = folder_.process(name) / kAnnounceFile;
  std::error_code ignored;
  fs::remove(announcement, ignored);
  const Ports ports =
      name == kApiServerName ? settings.ports : settings.second_ports.value_or(Ports());
  std::vector<std::string> flags = {
      "--grpc-listen",    Loopback(ports.grpc),
      "--https-listen",   Loopback(ports.https),
      "--node-grace",     absl::FormatDuration(settings.timings.node_grace),
      "--eviction-delay", absl::FormatDuration(settings.timings.eviction_delay),
      "--announce",       announcement,
      "--enable-faults"};
  const EtcdSettings& etcd = settings.etcd;
  flags.push_back(etcd.url.empty() ? "--data=" + folder_.data().string() : "--store=" + etcd.url);
  std::string etcd_credentials = etcd.credentials;
  if (!etcd.client_ports.empty()) {
    etcd_credentials = folder_.process(name) / "etcd";
    if (absl::Status status = authority_.EquipForEtcd(name, etcd_credentials, {}); !status.ok()) {
      return status;
    }
  }
  if (!etcd_credentials.empty()) flags.push_back("--etcd-credentials=" + etcd_credentials);
  return Start({Role::kApiServer, name}, kApiServerName, flags);
}

absl::StatusOr<Ports> Launcher::RunApiServers(const Settings& settings) {
  // A process that a signal has paused counts as running, and would be waited for in vain.
  for (const Daemon& daemon : Daemon::AllIn(folder_.path())) {
    if (daemon.IsPaused()) daemon.SetPaused(false);
  }
  absl::Status status;
  for (size_t i = 0; status.ok() && i < settings.etcd.client_ports.size(); ++i) {
    status = RunEtcdMember(settings, i);
  }
  const std::vector<std::string> servers = settings.ProcessesOf(kApiServerName);
  for (const std::string& name : servers) {
    if (status.ok()) status = StartApiServer(settings, name);
  }
  if (!status.ok()) return status;

  std::vector<Ports> ports;
  std::vector<std::string> addresses;
  for (const std::string& name : servers) {
    const absl::StatusOr<Ports> announced =
        AwaitAnnouncement(Daemon(folder_.path(), name), folder_.process(name) / kAnnounceFile);
    if (!announced.ok()) return announced.status();
    ports.push_back(*announced);
    addresses.push_back(Loopback(announced->grpc));
  }
  status = authority_.WriteClientFiles(absl::StrJoin(addresses, ","), Loopback(ports[0].https),
                                       folder_.path());
  if (status.ok() && !settings.etcd.url.empty()) status = AwaitActiveServer();
  if (!status.ok()) return status;
  return ports[0];
}

// On etcd, an api-server listens before it has anything to serve.
absl::Status Launcher::AwaitActiveServer() const {
  const absl::StatusOr<std::unique_ptr<Connection>> connection = Connection::Open(folder_.path());
  if (!connection.ok()) return connection.status();
  const absl::Time deadline = absl::Now() + kPatienceForEtcd;
  while (true) {
    if (absl::Status alive = CheckStartedAreAlive(); !alive.ok()) return alive;
    absl::Status status = (*connection)->AwaitServing(kLivenessInterval);
    if (status.ok() || absl::Now() > deadline) return status;
  }
}

absl::Status Launcher::RunControlProcess(const Settings& settings, const std::string& name) {
  if (absl::StartsWith(name, kSchedulerName)) return RunScheduler(settings, name);
  if (absl::StartsWith(name, kControllerManagerName)) {
    return RunComponent(settings, {Role::kControllerManager, name}, kControllerManagerName, {});
  }
  if (absl::StartsWith(name, kApiServerName)) {
    absl::Status status = StartApiServer(settings, name);
    if (!status.ok()) return status;
    return AwaitAnnouncement(Daemon(folder_.path(), name), folder_.process(name) / kAnnounceFile)
        .status();
  }
  const std::vector<std::string> members = settings.EtcdMembers();
  return RunEtcdMember(settings, std::ranges::find(members, name) - members.begin());
}

absl::StatusOr<std::vector<ObjectPtr>> Launcher::Connect() {
  absl::StatusOr<std::unique_ptr<Connection>> connection = Connection::Open(folder_.path());
  if (!connection.ok()) return connection.status();
  connection_ = *std::move(connection);
  absl::StatusOr<ListPage> nodes = connection_->List({.kind = &kinds::kNode});
  if (!nodes.ok()) return nodes.status();
  if (readiness_.outstanding() == 0) readiness_ = Readiness(nodes->revision);
  return std::move(nodes->objects);
}

// If this fails, either there is nothing to heal or the next call reports why.
void Launcher::Heal(const std::string& target) const {
  const absl::StatusOr<std::unique_ptr<Connection>> connection = Connection::Open(folder_.path());
  if (connection.ok()) HealFault(**connection, target).IgnoreError();
}

absl::Status Launcher::RunComponent(const Settings& settings, const Identity& identity,
                                    const std::string& service, std::vector<std::string> flags) {
  if (Daemon(folder_.path(), identity.name).Pid()) return absl::OkStatus();
  if (settings.second_ports) flags.emplace_back("--leader-elect");
  readiness_.ExpectProcess(service, {{kSystemNamespace, service}});
  return StartClient(identity, service, std::move(flags));
}

absl::Status Launcher::RunScheduler(const Settings& settings, const std::string& name) {
  const fs::path config = folder_.process(name) / kConfigFile;
  if (ReadFile(config).value_or("") != settings.scheduler_config) {
    absl::Status status = Daemon::Stop({Daemon(folder_.path(), name)}, SIGTERM);
    if (status.ok()) {
      status = WriteFile(config, settings.scheduler_config, 0644, Durability::kRemadeAtStart);
    }
    if (!status.ok()) return status;
  }
  std::vector<std::string> flags;
  if (!settings.scheduler_config.empty()) flags = {"--scheduler-config", config};
  return RunComponent(settings, {Role::kScheduler, name}, kSchedulerName, std::move(flags));
}

absl::Status Launcher::RunAgent(const std::string& name, const std::vector<v1::Node>& nodes) {
  const Daemon agent(folder_.path(), name);
  const fs::path file = folder_.process(name) / kNodesFile;
  const std::string manifests = FormatNodes(nodes);
  if (agent.Pid() && ReadFile(file).value_or("") == manifests) return absl::OkStatus();
  absl::Status status = Daemon::Stop({agent}, SIGKILL);
  std::error_code ignored;
  fs::remove(folder_.metrics() / (name + ".json"), ignored);
  if (!status.ok() || nodes.empty()) return status;

  Identity identity{Role::kAgent, name};
  std::vector<ObjectKey> leases;
  for (const v1::Node& node : nodes) {
    identity.nodes.push_back(node.metadata().name());
    leases.push_back({kNodeLeaseNamespace, node.metadata().name()});
  }
  std::ranges::sort(identity.nodes);
  readiness_.ExpectProcess(name, leases);
  status = WriteFile(file, manifests, 0644, Durability::kRemadeAtStart);
  if (!status.ok()) return status;
  return StartClient(identity, "kubelet-agent", {"--nodes-file", file});
}

absl::Status Launcher::CheckStartedAreAlive() const {
  for (const Daemon& daemon : started_) {
    if (!daemon.Pid()) return daemon.Failure("ended as it started");
  }
  return absl::OkStatus();
}

absl::Status Launcher::StuckError() const {
  if (!readiness_.silent_processes().empty()) {
    return Daemon(folder_.path(), *readiness_.silent_processes().begin())
        .Failure("runs, but has not reached the api-server");
  }
  const std::string& node = *readiness_.unready_nodes().begin();
  return absl::DeadlineExceededError(
      absl::StrCat(node, " has not become Ready; see `", ProgramFor(folder_.path()),
                   " describe node ", node, "` and ", (folder_.path() / kLogsFolder).string()));
}

absl::Status Launcher::AwaitReady(const std::vector<std::string>& nodes) {
  for (const std::string& node : nodes) readiness_.ExpectNode(node);
  EventLoop& loop = connection_->loop();
  absl::Status watching;
  const auto observe = [&](const WatchBatch& batch) {
    for (const WatchEvent& event : batch.events) readiness_.Observe(event);
    if (readiness_.outstanding() == 0) loop.Stop();
  };
  const Handle watch = connection_->client().Watch(
      {.selections = {{.kind = &kinds::kNode}, {.kind = &kinds::kLease}}},
      {.on_batch = observe, .on_end = [&](absl::Status end) { watching = std::move(end); }});

  size_t fewest = readiness_.outstanding();
  absl::Time deadline = loop.Now() + kPatience;
  const OnProgress on_progress = feedback_.begin_step("Nodes ready");
  while (readiness_.outstanding() > 0) {
    on_progress(nodes.size() - readiness_.unready_nodes().size(), nodes.size());
    if (absl::Status status = CheckStartedAreAlive(); !status.ok()) return status;
    if (!watching.ok()) return watching;
    if (readiness_.outstanding() < fewest) {
      fewest = readiness_.outstanding();
      deadline = loop.Now() + kPatience;
    }
    if (loop.Now() > deadline) return StuckError();
    const Timer pause = loop.RunAfter(kLivenessInterval, [&] { loop.Stop(); });
    loop.Run();
  }
  return absl::OkStatus();
}

}  // namespace pinnace::local
