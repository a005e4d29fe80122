#include "tools/pinnace/local/launcher.h"

#include <algorithm>
#include <csignal>
#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <boost/json.hpp>

#include "libs/api/well_known.h"
#include "libs/base/files.h"
#include "libs/rpc/certificates.h"
#include "tools/pinnace/faults/calls.h"

namespace pinnace {
namespace {

namespace fs = std::filesystem;
using Role = Identity::Role;

constexpr char kNodesFile[] = "nodes.json";
constexpr char kConfigFile[] = "config.json";
constexpr char kAnnounceFile[] = "serving.json";
constexpr absl::Duration kPatience = absl::Seconds(60);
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

Launcher::Launcher(ClusterFolder folder, fs::path programs, Authority authority)
    : folder_(std::move(folder)),
      programs_(std::move(programs)),
      authority_(std::move(authority)) {}

absl::Status Launcher::Start(const Identity& identity, const std::string& program,
                             const std::vector<std::string>& flags) {
  const fs::path credentials = folder_.process(identity.name);
  if (absl::Status status = authority_.Equip(identity, credentials); !status.ok()) return status;
  std::vector<std::string> command = {programs_ / ("pinnace-" + program), "--credentials",
                                      credentials};
  command.insert(command.end(), flags.begin(), flags.end());
  return started_.emplace_back(folder_.path(), identity.name).Start(command);
}

absl::Status Launcher::StartClient(const Identity& identity, const std::string& program,
                                   std::vector<std::string> flags) {
  const absl::StatusOr<std::string> address = ReadAddress(folder_.path());
  if (!address.ok()) return address.status();
  flags.insert(flags.end(), {"--server", *address});
  return Start(identity, program, flags);
}

absl::StatusOr<Ports> Launcher::RunApiServer(const Settings& settings) {
  const Daemon server(folder_.path(), kApiServerName);
  const fs::path announcement = folder_.process(kApiServerName) / kAnnounceFile;
  if (!server.Pid()) {
    std::error_code ignored;
    fs::remove(announcement, ignored);
    absl::Status status =
        Start({Role::kApiServer, kApiServerName}, kApiServerName,
              {"--data", folder_.data(), "--grpc-listen", Loopback(settings.ports.grpc),
               "--https-listen", Loopback(settings.ports.https), "--node-grace",
               absl::FormatDuration(settings.timings.node_grace), "--eviction-delay",
               absl::FormatDuration(settings.timings.eviction_delay), "--announce", announcement,
               "--enable-faults"});
    if (!status.ok()) return status;
  }
  absl::StatusOr<Ports> ports = AwaitAnnouncement(server, announcement);
  if (!ports.ok()) return ports;
  absl::Status status =
      authority_.WriteClientFiles(Loopback(ports->grpc), Loopback(ports->https), folder_.path());
  if (!status.ok()) return status;
  return ports;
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

absl::Status Launcher::RunComponent(const Identity& identity, std::vector<std::string> flags) {
  if (Daemon(folder_.path(), identity.name).Pid()) return absl::OkStatus();
  readiness_.ExpectProcess(identity.name, {{kSystemNamespace, identity.name}});
  return StartClient(identity, identity.name, std::move(flags));
}

absl::Status Launcher::RunControllerManager() {
  return RunComponent({Role::kControllerManager, kControllerManagerName}, {});
}

absl::Status Launcher::RunScheduler(const Settings& settings) {
  const fs::path config = folder_.process(kSchedulerName) / kConfigFile;
  if (ReadFile(config).value_or("") != settings.scheduler_config) {
    absl::Status status = Daemon::Stop({Daemon(folder_.path(), kSchedulerName)}, SIGTERM);
    if (status.ok())
      status = WriteFile(config, settings.scheduler_config, 0644, Durability::kRemadeAtStart);
    if (!status.ok()) return status;
  }
  std::vector<std::string> flags;
  if (!settings.scheduler_config.empty()) flags = {"--scheduler-config", config};
  return RunComponent({Role::kScheduler, kSchedulerName}, std::move(flags));
}

absl::Status Launcher::RunAgent(const std::string& name, const std::vector<v1::Node>& nodes) {
  const Daemon agent(folder_.path(), name);
  const fs::path file = folder_.process(name) / kNodesFile;
  const std::string manifests = FormatNodes(nodes);
  if (agent.Pid() && ReadFile(file).value_or("") == manifests) return absl::OkStatus();
  absl::Status status = Daemon::Stop({agent}, SIGKILL);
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
  while (readiness_.outstanding() > 0) {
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

}  // namespace pinnace
