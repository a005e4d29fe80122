#include "tools/local/cluster/local_cluster.h"

#include <csignal>
#include <memory>
#include <system_error>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/contracts/numbered_node.h"
#include "libs/contracts/store_mark.h"
#include "libs/faults/faults.h"
#include "libs/object/well_known.h"
#include "tools/local/cluster/launcher.h"
#include "tools/local/cluster/own_files.h"
#include "tools/local/cluster/up_members.h"
#include "tools/local/cluster/up_store.h"
#include "tools/local/connection.h"
#include "tools/local/daemon.h"
#include "tools/local/feedback.h"
#include "tools/local/folder_path.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

bool IsApiServer(const std::string& process) {
  return process == kApiServerName || process == SecondOf(kApiServerName);
}

// Each goes before what it depends on, so that none has anything to complain of.
absl::Status StopAll(const ClusterFolder& folder) {
  std::vector<Daemon> clients;
  std::vector<Daemon> servers;
  std::vector<Daemon> members;
  for (const std::string& name : OwnProcesses(folder)) {
    const Daemon daemon(folder.path(), name);
    const bool server = IsApiServer(name);
    (server ? servers : absl::StartsWith(name, "etcd-") ? members : clients).push_back(daemon);
  }
  absl::Status status = Daemon::Stop(clients, SIGTERM);
  status.Update(Daemon::Stop(servers, SIGTERM));
  // etcd loses nothing so, and would otherwise spend seconds looking for a member to hand over to.
  status.Update(Daemon::Stop(members, SIGKILL));
  return status;
}

// One command's hold on a cluster.
struct Change {
  Handle lock;
  Settings settings;
  std::unique_ptr<Launcher> launcher;
};

absl::StatusOr<std::unique_ptr<Launcher>> NewLauncher(const ClusterFolder& folder,
                                                      const fs::path& programs,
                                                      const Feedback& feedback,
                                                      const Settings& settings) {
  absl::StatusOr<Authority> authority = Authority::Open(folder.authority());
  if (!authority.ok()) return authority.status();
  return std::make_unique<Launcher>(folder, programs, *std::move(authority), settings.reporting,
                                    feedback);
}

// Begins a change to some nodes, which must be the cluster's own.
absl::StatusOr<Change> BeginChange(const ClusterFolder& folder, const fs::path& programs,
                                   const Feedback& feedback, const Names& nodes) {
  absl::StatusOr<Handle> lock = folder.Lock();
  if (!lock.ok()) return lock.status();
  absl::StatusOr<Settings> settings = folder.Load();
  if (!settings.ok()) return settings.status();
  for (const std::string& node : nodes) {
    if (settings->AgentOf(node) != nullptr) continue;
    return absl::NotFoundError(absl::StrCat("this cluster runs no node \"", node, "\"; `",
                                            ProgramFor(folder.path()), " status` lists its nodes"));
  }
  absl::StatusOr<std::unique_ptr<Launcher>> launcher =
      NewLauncher(folder, programs, feedback, *settings);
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

// Nodes cannot report while the disk is full, so it is no use to wait for them then.
absl::Status AwaitNodes(Launcher& launcher, const Names& nodes) {
  if (absl::Status room = CheckStoreHasRoom(launcher.connection()); !room.ok()) return room;
  absl::Status ready = launcher.AwaitReady(nodes);
  if (ready.ok()) return ready;
  const absl::Status room = CheckStoreHasRoom(launcher.connection());
  return room.ok() ? ready : room;
}

absl::Status ConnectAndSetRunning(const ClusterFolder& folder, Change& change, const Names& names,
                                  bool run) {
  absl::Status status = change.launcher->Connect().status();
  if (status.ok()) status = SetRunning(folder, change.settings, *change.launcher, names, run);
  if (!status.ok()) return status;
  return run ? AwaitNodes(*change.launcher, names) : change.launcher->AwaitReady({});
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
  for (const std::string& name : OwnProcesses(folder)) {
    if (settings.HasProcess(name)) continue;
    absl::Status status = Daemon::Stop({Daemon(folder.path(), name)}, SIGKILL);
    if (status.ok()) status = DeleteOwnFiles(folder, FilesOfProcess(folder, name));
    if (!status.ok()) return status;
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

// The file by which the user overrules a refusal of the store, or empty.
std::string ConsentIn(const UpOptions& options) {
  if (options.start_afresh) return kStartAfreshFile;
  return options.accept_store ? kAcceptStoreFile : "";
}

absl::StatusOr<Ports> StartServing(const ClusterFolder& folder, Launcher& launcher,
                                   const std::string& consent, UpReport& plan) {
  const Settings& settings = plan.settings;
  if (absl::Status status = CheckNoMemberIsLost(folder, settings, launcher); !status.ok()) {
    return status;
  }
  if (absl::Status status = ShareMarks(folder, settings, launcher.feedback()); !status.ok())
    return status;
  const Revision mark = HighestMark(folder, settings);
  const absl::StatusOr<Handle> given =
      consent.empty() ? Handle() : GiveConsent(folder, settings, consent);
  if (!given.ok()) return given.status();

  const RefusalFinder refusals(folder, settings);
  absl::StatusOr<Ports> ports = launcher.RunApiServers(settings);
  if (ports.ok()) {
    plan.overruled_refusal =
        !consent.empty() && HighestMark(folder, settings) >= mark + kRevisionLeap;
    return ports;
  }
  const absl::Status refusal = refusals.Find();
  if (refusal.ok()) return ports;
  // One that was started beside it is about to refuse too, and the next `up` must find it stopped.
  std::vector<Daemon> servers = launcher.started();
  std::erase_if(servers, [](const Daemon& each) { return !IsApiServer(each.name()); });
  Daemon::Stop(servers, SIGTERM).IgnoreError();
  return refusal;
}

// An api-server that was killed has left commits in the database's log. It is run once more, on
// ports that no client knows, and moves them into the database as it stops.
absl::Status CheckpointDatabase(const ClusterFolder& folder, const fs::path& programs,
                                const Feedback& feedback) {
  absl::StatusOr<Settings> settings = folder.Load();
  if (!settings.ok() || !settings->etcd.url.empty()) return settings.status();
  MakeRoomToStart(folder);
  if (absl::Status status = ShareMarks(folder, *settings, feedback); !status.ok()) return status;
  const absl::StatusOr<std::unique_ptr<Launcher>> launcher =
      NewLauncher(folder, programs, feedback, *settings);
  if (!launcher.ok()) return launcher.status();
  settings->ports = {.grpc = 0, .https = 0};
  absl::Status status = (*launcher)->RunControlProcess(*settings, kApiServerName);
  status.Update(StopAll(folder));
  return status;
}

// A standby api-server cuts its connections when it first learns which one is active.
absl::StatusOr<std::vector<ObjectPtr>> ConnectToNewServers(Launcher& launcher) {
  absl::StatusOr<std::vector<ObjectPtr>> nodes = launcher.Connect();
  if (absl::IsUnavailable(nodes.status())) return launcher.Connect();
  return nodes;
}

absl::Status CarryOut(const ClusterFolder& folder, Launcher& launcher, const std::string& consent,
                      UpReport& plan) {
  Settings& settings = plan.settings;
  // A new cluster has nothing to be asked about, so its processes start while the launcher
  // connects. The user's etcd may hold an old one, and so may a database that was copied in.
  const bool empty = plan.created && settings.etcd.url.empty() && !HasOwnDatabase(folder);

  const absl::StatusOr<Ports> ports = StartServing(folder, launcher, consent, plan);
  if (!ports.ok()) return ports.status();
  settings.ports = *ports;
  settings.awaits_store = false;
  // Settings that the api-server refuses are never stored.
  if (absl::Status status = folder.Save(settings); !status.ok()) return status;

  if (!empty) launcher.Heal(kAllTargets);
  using Nodes = std::vector<ObjectPtr>;
  const absl::StatusOr<Nodes> registered = empty ? Nodes() : ConnectToNewServers(launcher);
  absl::Status status = registered.status();
  for (const char* service : {kControllerManagerName, kSchedulerName}) {
    for (const std::string& name : settings.ProcessesOf(service)) {
      if (status.ok()) status = launcher.RunControlProcess(settings, name);
    }
  }
  if (status.ok()) status = RunAgents(folder, settings, launcher, *registered);
  if (status.ok() && empty) status = launcher.Connect().status();
  if (status.ok()) status = DeleteNodes(launcher.connection(), plan.removed_nodes);
  if (status.ok()) status = AwaitNodes(launcher, settings.NodeNames());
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

LocalCluster::LocalCluster(const fs::path& folder, const fs::path& programs, Feedback feedback)
    : folder_(ResolveFolder(folder)), feedback_(std::move(feedback)) {
  std::error_code ignored;
  programs_ = programs.empty() ? fs::read_symlink("/proc/self/exe", ignored).parent_path()
                               : fs::absolute(programs, ignored);
}

absl::StatusOr<UpReport> LocalCluster::Up(const UpOptions& options) const {
  absl::StatusOr<UpReport> report = TryUp(options);
  if (report.ok()) return report;
  return BlameFullDisk(folder_, report.status());
}

absl::StatusOr<UpReport> LocalCluster::TryUp(const UpOptions& options) const {
  const absl::StatusOr<Handle> lock = folder_.Claim();
  if (!lock.ok()) return lock.status();
  absl::StatusOr<UpReport> plan = PlanUp(folder_, options);
  if (!plan.ok()) return plan;

  absl::Status status;
  if (plan->created) status = folder_.CheckVacantFor(plan->settings.agents);
  if (plan->created && status.ok()) status = folder_.Save(plan->settings);
  if (plan->reconfigured) status = StopAll(folder_);
  if (!status.ok()) return status;
  MakeRoomToStart(folder_);
  absl::StatusOr<std::unique_ptr<Launcher>> launcher =
      NewLauncher(folder_, programs_, feedback_, plan->settings);
  if (!launcher.ok()) return launcher.status();
  if (status = CarryOut(folder_, **launcher, ConsentIn(options), *plan); !status.ok()) {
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
  if (!lock.ok()) return lock.status();
  if (absl::Status status = StopAll(folder_); !status.ok()) return status;
  // The cluster has stopped either way, and the log keeps the commits if this fails.
  if (folder_.HasUncheckpointedCommits())
    CheckpointDatabase(folder_, programs_, feedback_).IgnoreError();
  return absl::OkStatus();
}

absl::Status LocalCluster::Wipe() const {
  const absl::StatusOr<Handle> lock = folder_.Lock();
  const absl::Status status = lock.ok() ? StopAll(folder_) : lock.status();
  return status.ok() ? folder_.Wipe() : status;
}

absl::Status LocalCluster::StartProcess(const std::string& name) const {
  const absl::StatusOr<Change> change = BeginChange(folder_, programs_, feedback_, {});
  if (!change.ok()) return change.status();
  const Settings& settings = change->settings;
  Launcher& launcher = *change->launcher;
  if (absl::c_linear_search(settings.ControlPlane(), name)) {
    return launcher.RunControlProcess(settings, name);
  }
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
  for (const std::string& name : settings->ControlPlane()) add(name);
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
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, feedback_, {});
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
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, feedback_, names);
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
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, feedback_, names);
  if (!change.ok()) return change.status();
  Launcher& launcher = *change->launcher;
  // A node can crash while the api-server is down.
  const bool serving = Daemon(folder_.path(), kApiServerName).Pid().has_value();
  absl::Status status = serving ? launcher.Connect().status() : absl::OkStatus();
  if (status.ok()) status = SetRunning(folder_, change->settings, launcher, names, false);
  if (!status.ok()) return status;
  change->settings.MarkStopped(names, absl::Now());
  status = folder_.Save(change->settings);
  if (status.ok() && serving) status = launcher.AwaitReady({});
  return status;
}

absl::Status LocalCluster::MarkStopped(const Names& names) const {
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, feedback_, {});
  if (!change.ok()) return change.status();
  change->settings.MarkStopped(names, absl::Now());
  return folder_.Save(change->settings);
}

absl::Status LocalCluster::StartNodes(const Names& names) const {
  absl::StatusOr<Change> change = BeginChange(folder_, programs_, feedback_, names);
  if (!change.ok()) return change.status();
  for (const std::string& name : names) change->launcher->Heal(NodeTarget(name));
  return ConnectAndSetRunning(folder_, *change, names, true);
}

}  // namespace pinnace::local
