#include "tools/pinnace/local/local_cluster.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <memory>
#include <system_error>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/api/numbered_node.h"
#include "libs/api/well_known.h"
#include "libs/faults/faults.h"
#include "tools/pinnace/connection.h"
#include "tools/pinnace/local/daemon.h"
#include "tools/pinnace/local/launcher.h"

namespace pinnace {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

absl::Status CheckPortIsFree(int port, absl::string_view flag) {
  const sockaddr_in address = {.sin_family = AF_INET,
                               .sin_port = htons(static_cast<uint16_t>(port)),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const int error =
      bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
  close(probe);
  if (error != EADDRINUSE) return absl::ErrnoToStatus(error, absl::StrCat("port ", port));
  return absl::FailedPreconditionError(
      absl::StrCat("port ", port,
                   " is in use, perhaps by another cluster; stop what listens there, or pick a "
                   "free port with ",
                   flag, " 0"));
}

absl::StatusOr<int> ChoosePort(int last, std::optional<int> asked, bool serving,
                               absl::string_view flag) {
  const int port = asked.value_or(0) == 0 ? last : *asked;
  if (port == 0 || (serving && port == last)) return port;
  const absl::Status free = CheckPortIsFree(port, flag);
  if (free.ok()) return port;
  if (asked == 0) return 0;
  return free;
}

absl::StatusOr<Ports> ChoosePorts(Ports last, const UpOptions& options, bool serving) {
  const absl::StatusOr<int> grpc = ChoosePort(last.grpc, options.grpc_port, serving, "--grpc-port");
  if (!grpc.ok()) return grpc.status();
  std::optional<int> asked = options.https_port;
  if (!asked && (options.grpc_port == 0 || last.https == 0)) asked = 0;
  // A cluster that was made without HTTPS gets the usual port, if it is the usual cluster.
  const bool gains_default = last.https == 0 && !options.https_port && *grpc == kDefaultGrpcPort;
  const absl::StatusOr<int> https = ChoosePort(gains_default ? kDefaultHttpsPort : last.https,
                                               asked, serving && !gains_default, "--https-port");
  if (!https.ok()) return https.status();
  if (*grpc != 0 && *grpc == *https) {
    return absl::InvalidArgumentError(
        absl::StrCat("--grpc-port and --https-port must differ, but both are ", *grpc));
  }
  return Ports{*grpc, *https};
}

// Works out the settings that `options` ask for, and changes nothing.
absl::StatusOr<UpReport> PlanUp(const ClusterFolder& folder, const UpOptions& options) {
  const Ports first = {
      .grpc = options.grpc_port.value_or(kDefaultGrpcPort),
      .https = options.https_port.value_or(options.grpc_port == 0 ? 0 : kDefaultHttpsPort)};
  UpReport plan{.settings = {.ports = first}, .created = !folder.HasCluster()};
  if (!plan.created) {
    absl::StatusOr<Settings> stored = folder.Load();
    if (!stored.ok()) return stored.status();
    plan.settings = *std::move(stored);
  }
  Settings& settings = plan.settings;
  const bool serving = Daemon(folder.path(), kApiServerName).Pid().has_value();
  const absl::StatusOr<Ports> ports = ChoosePorts(settings.ports, options, serving);
  if (!ports.ok()) return ports.status();
  const Timings timings = {options.node_grace.value_or(settings.timings.node_grace),
                           options.eviction_delay.value_or(settings.timings.eviction_delay)};
  plan.reconfigured =
      !plan.created &&
      (*ports != settings.ports || (serving && ports->https == 0) || timings != settings.timings);
  settings.ports = *ports;
  settings.timings = timings;
  settings.scheduler_config = options.scheduler_config.value_or(settings.scheduler_config);
  plan.removed_nodes = settings.Resize(
      options.nodes.value_or(plan.created ? kDefaultNodeCount : settings.node_count));
  if (plan.created) settings.AddNodes(options.named_nodes);
  return plan;
}

// The api-server goes last, so that the others have nothing to complain of.
absl::Status StopAll(const ClusterFolder& folder) {
  std::vector<Daemon> clients = Daemon::AllIn(folder.path());
  std::erase_if(clients, [](const Daemon& daemon) { return daemon.name() == kApiServerName; });
  absl::Status status = Daemon::Stop(clients, SIGTERM);
  status.Update(Daemon::Stop({Daemon(folder.path(), kApiServerName)}, SIGTERM));
  return status;
}

// One command's hold on a cluster.
struct Change {
  Handle lock;
  Settings settings;
  std::unique_ptr<Launcher> launcher;
};

absl::StatusOr<std::unique_ptr<Launcher>> NewLauncher(const ClusterFolder& folder,
                                                      const fs::path& programs) {
  absl::StatusOr<Authority> authority = Authority::Open(folder.authority());
  if (!authority.ok()) return authority.status();
  return std::make_unique<Launcher>(folder, programs, *std::move(authority));
}

// Begins a change to some nodes, which must be the cluster's own.
absl::StatusOr<Change> BeginChange(const ClusterFolder& folder, const fs::path& programs,
                                   const Names& nodes) {
  absl::StatusOr<Handle> lock = folder.Lock();
  if (!lock.ok()) return lock.status();
  absl::StatusOr<Settings> settings = folder.Load();
  if (!settings.ok()) return settings.status();
  for (const std::string& node : nodes) {
    if (settings->AgentOf(node) != nullptr) continue;
    return absl::NotFoundError(absl::StrCat("this cluster runs no node \"", node, "\"; `",
                                            ProgramFor(folder.path()), " status` lists its nodes"));
  }
  absl::StatusOr<std::unique_ptr<Launcher>> launcher = NewLauncher(folder, programs);
  if (!launcher.ok()) return launcher.status();
  return Change{*std::move(lock), *std::move(settings), *std::move(launcher)};
}

// Makes the named nodes run or not, and leaves the other nodes of their agents as they are.
absl::Status SetRunning(const ClusterFolder& folder, const Settings& settings, Launcher& launcher,
                        const Names& names, bool run) {
  const absl::flat_hash_set<std::string> named(names.begin(), names.end());
  for (const AgentSettings& agent : settings.agents) {
    const Names running = RunningNodes(folder, agent.name);
    std::vector<v1::Node> wanted = agent.nodes;
    std::erase_if(wanted, [&](const v1::Node& node) {
      const std::string& name = node.metadata().name();
      return named.contains(name) ? !run : !absl::c_linear_search(running, name);
    });
    if (wanted.size() == running.size()) continue;
    if (absl::Status status = launcher.RunAgent(agent.name, wanted); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status ConnectAndSetRunning(const ClusterFolder& folder, Change& change, const Names& names,
                                  bool run) {
  absl::Status status = change.launcher->Connect().status();
  if (status.ok()) status = SetRunning(folder, change.settings, *change.launcher, names, run);
  if (status.ok()) status = change.launcher->AwaitReady(run ? names : Names());
  return status;
}

absl::Status DeleteNodes(Connection& connection, const Names& names) {
  if (names.empty()) return absl::OkStatus();
  WriteBatch batch{.return_objects = false};
  for (const std::string& name : names) {
    batch.writes.push_back({&kinds::kNode, {"", name}, Write::Delete()});
    batch.writes.push_back({&kinds::kLease, {kNodeLeaseNamespace, name}, Write::Delete()});
  }
  absl::StatusOr<std::vector<WriteResult>> results = connection.Commit(std::move(batch));
  if (!results.ok()) return results.status();
  for (const WriteResult& result : *results) {
    if (!result.status.ok() && !absl::IsNotFound(result.status)) return result.status;
  }
  return absl::OkStatus();
}

// Stops the agents that the settings no longer have, and deletes their files.
absl::Status RetireAgents(const ClusterFolder& folder, const Settings& settings) {
  for (const Daemon& daemon : Daemon::AllIn(folder.path())) {
    if (settings.HasProcess(daemon.name())) continue;
    if (absl::Status status = Daemon::Stop({daemon}, SIGKILL); !status.ok()) return status;
    daemon.Forget();
    std::error_code ignored;
    fs::remove_all(folder.process(daemon.name()), ignored);
  }
  return absl::OkStatus();
}

// An agent registers its nodes as it starts, so one that has lost a Node is started afresh.
absl::Status RunAgents(const ClusterFolder& folder, const Settings& settings, Launcher& launcher,
                       const std::vector<ObjectPtr>& registered) {
  absl::flat_hash_set<absl::string_view> exists;
  for (const ObjectPtr& node : registered) exists.insert(node->name());
  absl::Status status = RetireAgents(folder, settings);
  for (const AgentSettings& agent : settings.agents) {
    const bool whole = absl::c_all_of(
        agent.nodes, [&](const v1::Node& node) { return exists.contains(node.metadata().name()); });
    if (status.ok() && !whole) status = launcher.RunAgent(agent.name, {});
    if (status.ok()) status = launcher.RunAgent(agent.name, agent.nodes);
  }
  return status;
}

absl::Status CarryOut(const ClusterFolder& folder, Launcher& launcher, UpReport& plan) {
  Settings& settings = plan.settings;
  const absl::StatusOr<Ports> ports = launcher.RunApiServer(settings);
  if (!ports.ok()) return ports.status();
  settings.ports = *ports;
  // Settings that the api-server refuses are never stored.
  if (absl::Status status = folder.Save(settings); !status.ok()) return status;

  if (!plan.created) launcher.Heal(kAllTargets);
  // A new cluster has nothing to be asked about, so its processes start while the launcher
  // connects.
  using Nodes = std::vector<ObjectPtr>;
  const absl::StatusOr<Nodes> registered = plan.created ? Nodes() : launcher.Connect();
  absl::Status status = registered.status();
  if (status.ok()) status = launcher.RunControllerManager();
  if (status.ok()) status = launcher.RunScheduler(settings);
  if (status.ok()) status = RunAgents(folder, settings, launcher, *registered);
  if (status.ok() && plan.created) status = launcher.Connect().status();
  if (status.ok()) status = DeleteNodes(launcher.connection(), plan.removed_nodes);
  if (status.ok()) status = launcher.AwaitReady(settings.NodeNames());
  return status;
}

// Has the api-server judge a new node, so that no agent is left with one that it cannot register.
absl::Status CheckNewNode(Connection& connection, v1::Node node) {
  (*node.mutable_metadata()->mutable_labels()).insert({kHostnameLabel, node.metadata().name()});
  Write trial = Write::ToCreate(node);
  trial.dry_run = true;
  return connection.Commit(std::move(trial)).status();
}

}  // namespace

LocalCluster::LocalCluster(const fs::path& folder, const fs::path& programs)
    : folder_(GlobalOptions{folder}.Folder()) {
  std::error_code ignored;
  programs_ = programs.empty() ? fs::read_symlink("/proc/self/exe", ignored).parent_path()
                               : fs::absolute(programs, ignored);
}

absl::StatusOr<UpReport> LocalCluster::Up(const UpOptions& options) const {
  const absl::StatusOr<Handle> lock = folder_.Claim();
  if (!lock.ok()) return lock.status();
  absl::StatusOr<UpReport> plan = PlanUp(folder_, options);
  if (!plan.ok()) return plan;

  absl::Status status;
  if (plan->created) status = folder_.Save(plan->settings);
  if (plan->reconfigured) status = StopAll(folder_);
  if (!status.ok()) return status;
  absl::StatusOr<std::unique_ptr<Launcher>> launcher = NewLauncher(folder_, programs_);
  if (!launcher.ok()) return launcher.status();
  if (status = CarryOut(folder_, **launcher, *plan); !status.ok()) {
    // Half a new cluster is of no use. The logs stay.
    if (plan->created) StopAll(folder_).IgnoreError();
    return status;
  }
  for (const Daemon& daemon : (*launcher)->started()) {
    plan->started_processes.push_back(daemon.name());
  }
  return plan;
}

absl::Status LocalCluster::Down() const {
  const absl::StatusOr<Handle> lock = folder_.Lock();
  return lock.ok() ? StopAll(folder_) : lock.status();
}

absl::Status LocalCluster::Wipe() const {
  const absl::StatusOr<Handle> lock = folder_.Lock();
  const absl::Status status = lock.ok() ? StopAll(folder_) : lock.status();
  return status.ok() ? folder_.Wipe() : status;
}

absl::Status LocalCluster::StartProcess(const std::string& name) const {
  const absl::StatusOr<Change> change = BeginChange(folder_, programs_, {});
  if (!change.ok()) return change.status();
  const Settings& settings = change->settings;
  Launcher& launcher = *change->launcher;
  if (name == kApiServerName) return launcher.RunApiServer(settings).status();
  if (name == kControllerManagerName) return launcher.RunControllerManager();
  if (name == kSchedulerName) return launcher.RunScheduler(settings);
  const auto agent = std::ranges::find(settings.agents, name, &AgentSettings::name);
  if (agent == settings.agents.end()) return absl::NotFoundError("there is no process " + name);
  return launcher.RunAgent(name, agent->nodes);
}

absl::StatusOr<std::vector<ProcessState>> LocalCluster::Processes() const {
  const absl::StatusOr<Settings> settings = folder_.Load();
  if (!settings.ok()) return settings.status();
  std::vector<ProcessState> processes;
  const auto add = [&](const std::string& name) -> ProcessState& {
    const Daemon daemon(folder_.path(), name);
    return processes.emplace_back(ProcessState{name, daemon.Pid(), daemon.log()});
  };
  for (const char* name : {kApiServerName, kControllerManagerName, kSchedulerName}) add(name);
  for (const AgentSettings& agent : settings->agents) {
    ProcessState& process = add(agent.name);
    const Names running = RunningNodes(folder_, agent.name);
    for (const v1::Node& node : agent.nodes) {
      const std::string& name = node.metadata().name();
      (absl::c_linear_search(running, name) ? process.running_nodes : process.stopped_nodes)
          .push_back(name);
    }
  }
  return processes;
}

absl::StatusOr<std::string> LocalCluster::AddNode(const v1::Node& given) const {
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, {});
  if (!change.ok()) return change.status();
  Settings& settings = change->settings;
  Launcher& launcher = *change->launcher;
  v1::Node node;
  if (given.metadata().name().empty()) node = NumberedNode(settings.NextNodeNumber());
  node.MergeFrom(given);
  const std::string name = node.metadata().name();
  if (settings.AgentOf(name) != nullptr) {
    return absl::AlreadyExistsError(absl::StrCat("this cluster already has a node \"", name, "\""));
  }

  absl::Status status = launcher.Connect().status();
  if (status.ok()) status = CheckNewNode(launcher.connection(), node);
  if (!status.ok()) return status;
  settings.AddNodes({node});
  status = folder_.Save(settings);
  if (status.ok()) status = SetRunning(folder_, settings, launcher, {name}, true);
  if (status.ok()) status = launcher.AwaitReady({name});
  if (!status.ok()) return status;
  return name;
}

absl::Status LocalCluster::RemoveNodes(const Names& names) const {
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, names);
  if (!change.ok()) return change.status();
  for (const std::string& name : names) change->launcher->Heal(NodeTarget(name));
  absl::Status status = ConnectAndSetRunning(folder_, *change, names, false);
  if (status.ok()) status = DeleteNodes(change->launcher->connection(), names);
  if (!status.ok()) return status;
  change->settings.RemoveNodes(names);
  status = folder_.Save(change->settings);
  return status.ok() ? RetireAgents(folder_, change->settings) : status;
}

absl::Status LocalCluster::StopNodes(const Names& names) const {
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, names);
  if (!change.ok()) return change.status();
  // A node can crash while the api-server is down.
  if (!Daemon(folder_.path(), kApiServerName).Pid()) {
    return SetRunning(folder_, change->settings, *change->launcher, names, false);
  }
  return ConnectAndSetRunning(folder_, *change, names, false);
}

absl::Status LocalCluster::StartNodes(const Names& names) const {
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, names);
  if (!change.ok()) return change.status();
  for (const std::string& name : names) change->launcher->Heal(NodeTarget(name));
  return ConnectAndSetRunning(folder_, *change, names, true);
}

}  // namespace pinnace
