#include "tools/simulation/virtual_cluster.h"

#include <map>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/contracts/numbered_node.h"
#include "libs/faults/node_stop.h"
#include "libs/object/selector.h"
#include "libs/object/well_known.h"
#include "services/api-server/faults/fault_control.h"
#include "services/api-server/registry/registry.h"
#include "services/controller-manager/controller_manager.h"
#include "services/kubelet-agent/agent.h"
#include "services/kubelet-agent/runtimes/simulated/simulated_runtime.h"
#include "services/scheduler/config/config_file.h"
#include "services/scheduler/scheduler.h"
#include "tools/simulation/process_executor.h"
#include "tools/simulation/virtual_client.h"
#include "tools/simulation/virtual_hooks.h"

namespace pinnace::simulation {
namespace {

struct SimulatedAgent {
  SimulatedAgent(Environment env, Client& client, const v1::Node& node,
                 kubelet_agent::SimulatedRuntime::Pods pods)
      : runtime(env, pods), agent(env, client, runtime, {node}) {}

  kubelet_agent::SimulatedRuntime runtime;
  kubelet_agent::Agent agent;
};

// A client of the api-server. The members after `faults` are set only while the process runs.
struct Process {
  Identity identity;
  VirtualCluster::CoreMaker make_core;
  LinkFaults faults;
  std::optional<ProcessExecutor> executor;
  std::optional<VirtualClient> client;
  std::shared_ptr<void> core;
};

scheduler::Scheduler::Options SchedulerOptionsFrom(const std::string& text) {
  if (text.empty()) return {};
  absl::StatusOr<scheduler::Config> config = scheduler::ReadConfig(text, "scheduler_config");
  if (!config.ok()) Die(std::string(config.status().message()));
  return {.profiles = std::move(config->profiles)};
}

}  // namespace

struct VirtualCluster::Parts {
  explicit Parts(const Options& options) : options(options), time(options.seed, options.start) {
    api_server::JournalCommit commit;
    for (const ObjectPtr& object : options.stored) {
      ++commit.revision;
      commit.changes.push_back(
          {api_server::AtRevision(object->kind(), object->bytes(), commit.revision)});
    }
    disk.Write(commit);
  }

  Process& Add(const Identity& identity, CoreMaker make_core) {
    Process& process = processes[identity.name];
    process.identity = identity;
    process.make_core = std::move(make_core);
    process.faults.loss = options.loss;
    return process;
  }

  absl::Status CallFaults(
      absl::FunctionRef<void(api_server::FaultControl&, Reply<api_server::FaultChange>)> call) {
    if (server == nullptr) return absl::UnavailableError("the api-server is not running");
    const absl::StatusOr<api_server::FaultControl*> faults =
        server->Faults({Identity::Role::kAdmin});
    if (!faults.ok()) return faults.status();
    const auto answer = std::make_shared<std::optional<absl::Status>>();
    call(**faults, [answer](const auto& change) { *answer = change.status(); });
    (void)time.RunUntil([&] { return answer->has_value(); }, absl::Seconds(5));
    return answer->value_or(absl::UnavailableError("the api-server did not answer"));
  }

  Process& Named(const std::string& name) {
    const auto found = processes.find(name);
    if (found == processes.end()) Die(absl::StrCat("the cluster has no process \"", name, "\""));
    return found->second;
  }

  const Options options;
  VirtualTime time;
  api_server::MemoryDisk disk;
  absl::Time last_change;  // When an object other than a Lease last changed.

  std::optional<ProcessExecutor> server_executor;
  std::optional<api_server::MemoryJournal> journal;
  std::optional<VirtualHooks> hooks;
  std::unique_ptr<api_server::Registry> server;

  std::map<std::string, v1::Node> nodes;  // The manifest that each agent is started with.
  std::map<std::string, Process> processes;
  const LinkFaults no_faults;
  VirtualClient admin{time, server, no_faults, {Identity::Role::kAdmin, "admin"}};
};

VirtualCluster::VirtualCluster(const Options& options) : parts_(std::make_unique<Parts>(options)) {
  Observe([this](const ObjectPtr& before, const ObjectPtr& after) {
    const Object& object = after != nullptr ? *after : *before;
    if (&object.kind() != &kinds::kLease) parts_->last_change = Now();
  });
  parts_->Add({Identity::Role::kControllerManager, kControllerManagerName},
              [](Environment env, Client& client) {
                return std::make_shared<controller_manager::ControllerManager>(
                    env, client, controller_manager::ControllerManager::Options());
              });
  parts_->Add({Identity::Role::kScheduler, kSchedulerName},
              [scheduling = SchedulerOptionsFrom(options.scheduler_config)](Environment env,
                                                                            Client& client) {
                return std::make_shared<scheduler::Scheduler>(env, client, scheduling);
              });
  Start(kApiServerName);
  if (options.controller_manager) Start(kControllerManagerName);
  if (options.scheduler) Start(kSchedulerName);
  for (int number = 1; number <= options.nodes; ++number) AddNode(NumberedNode(number));
  Settle();
}

VirtualCluster::~VirtualCluster() = default;

absl::Time VirtualCluster::Now() const { return parts_->time.Now(); }

void VirtualCluster::RunFor(absl::Duration span) { parts_->time.RunFor(span); }

bool VirtualCluster::RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) {
  return parts_->time.RunUntil(done, limit);
}

void VirtualCluster::Settle() {
  constexpr absl::Duration kQuiet = absl::Milliseconds(200);
  const absl::Time limit = Now() + absl::Minutes(1);
  parts_->last_change = Now();
  while (Now() < std::min(limit, parts_->last_change + kQuiet)) {
    RunFor(parts_->last_change + kQuiet - Now());
  }
}

absl::StatusOr<std::vector<WriteResult>> VirtualCluster::Commit(WriteBatch batch) {
  std::optional<absl::StatusOr<std::vector<WriteResult>>> results;
  parts_->admin.Commit(std::move(batch), [&](auto reply) { results = std::move(reply); });
  (void)RunUntil([&] { return results.has_value(); });  // Every call has a deadline.
  return std::move(results).value_or(absl::UnknownError(""));
}

WriteResult VirtualCluster::Commit(Write write) {
  const auto results = Commit(WriteBatch{.writes = {std::move(write)}});
  return results.ok() ? results->front() : WriteResult{results.status()};
}

WriteResult VirtualCluster::Create(const Message& object) {
  return Commit(Write::ToCreate(object));
}

WriteResult VirtualCluster::Delete(const Kind& kind, ObjectKey key, Write::Delete options) {
  return Commit({.kind = &kind, .key = std::move(key), .action = options});
}

WriteResult VirtualCluster::Scale(const Kind& kind, ObjectKey key, int replicas) {
  return Commit({.kind = &kind, .key = std::move(key), .action = Write::Scale{replicas}});
}

WriteResult VirtualCluster::Patch(const Kind& kind, ObjectKey key, std::string json,
                                  Subresource subresource) {
  return Commit({.kind = &kind,
                 .key = std::move(key),
                 .action = Write::Patch{.json = std::move(json), .subresource = subresource}});
}

const api_server::MemoryDisk& VirtualCluster::disk() const { return parts_->disk; }

ObjectPtr VirtualCluster::Find(const Kind& kind, const ObjectKey& key) const {
  return parts_->disk.Find(kind, key);
}

std::vector<ObjectPtr> VirtualCluster::List(const Kind& kind,
                                            absl::string_view label_selector) const {
  const absl::StatusOr<Selector> selector = Selector::Parse(label_selector);
  if (!selector.ok()) Die(selector.status().message());
  std::vector<ObjectPtr> objects;
  for (const auto& [key, object] : parts_->disk.objects(kind)) {
    if (selector->Matches(object->labels())) objects.push_back(object);
  }
  return objects;
}

void VirtualCluster::Observe(
    std::function<void(const ObjectPtr& before, const ObjectPtr& after)> observer) {
  parts_->disk.Observe(std::move(observer));
}

absl::StatusOr<v1::ExplainResponse> VirtualCluster::Explain(const ObjectKey& pod) {
  using Answer = absl::StatusOr<v1::ExplainResponse>;
  const auto answer = std::make_shared<std::optional<Answer>>();
  if (auto* scheduler =
          static_cast<scheduler::Scheduler*>(parts_->Named(kSchedulerName).core.get())) {
    scheduler->Explain(pod, [answer](Answer given) { *answer = std::move(given); });
    if (RunUntil([&] { return answer->has_value(); })) return **answer;
  }
  return absl::UnavailableError("the scheduler does not answer");
}

void VirtualCluster::AddNode(const v1::Node& node) {
  const std::string& name = node.metadata().name();
  using Pods = kubelet_agent::SimulatedRuntime::Pods;
  const Pods pods = parts_->options.endless_pods ? Pods::kEndless : Pods::kScripted;
  parts_->nodes[name] = node;
  AddProcess({Identity::Role::kAgent, name, {name}},
             [this, name, pods](Environment env, Client& client) {
               return std::make_shared<SimulatedAgent>(env, client, parts_->nodes.at(name), pods);
             });
}

void VirtualCluster::AddProcess(const Identity& identity, CoreMaker make_core) {
  parts_->Add(identity, std::move(make_core));
  Start(identity.name);
}

void VirtualCluster::Kill(const std::string& process) {
  if (process != kApiServerName) {
    Process& victim = parts_->Named(process);
    victim.core.reset();
    victim.client.reset();
    victim.executor.reset();
    return;
  }
  parts_->admin.BreakConnection();
  for (auto& [name, other] : parts_->processes) {
    if (other.client) other.client->BreakConnection();
  }
  parts_->server.reset();
  parts_->hooks.reset();
  parts_->journal.reset();
  parts_->server_executor.reset();
}

void VirtualCluster::StopNode(const std::string& name) {
  const auto node = parts_->nodes.find(name);
  if (node == parts_->nodes.end()) Die(absl::StrCat("the cluster has no node \"", name, "\""));
  Kill(name);
  MarkStopped(node->second, Now());
}

void VirtualCluster::Start(const std::string& process) {
  Parts& parts = *parts_;
  if (process == kApiServerName) {
    if (parts.server != nullptr) return;
    parts.server_executor.emplace(parts.time);
    const Environment env = parts.server_executor->environment();
    parts.journal.emplace(env, parts.disk);
    parts.hooks.emplace(env, parts.options.webhooks);
    parts.server = std::make_unique<api_server::Registry>(
        env, *parts.journal,
        api_server::RegistryOptions{.node_grace = parts.options.node_grace,
                                    .eviction_delay = parts.options.eviction_delay,
                                    .enable_faults = true,
                                    .hooks = &*parts.hooks});
    return;
  }
  Process& own = parts.Named(process);
  if (own.core != nullptr) return;
  own.executor.emplace(parts.time);
  own.client.emplace(parts.time, parts.server, own.faults, own.identity);
  own.core = own.make_core(own.executor->environment(), *own.client);
}

void VirtualCluster::SetFaults(const std::string& process, const LinkFaults& faults) {
  Process& target = parts_->Named(process);
  target.faults = faults;
  if (faults.cut && target.client) target.client->BreakConnection();
}

void VirtualCluster::SetDiskFault(api_server::MemoryJournal::Fault fault) {
  if (parts_->journal) parts_->journal->SetFault(fault);
}

absl::Status VirtualCluster::Inject(const v1::Fault& fault) {
  return parts_->CallFaults([&](api_server::FaultControl& faults, auto reply) {
    faults.Inject(fault, std::move(reply));
  });
}

absl::Status VirtualCluster::Heal(const std::string& target) {
  return parts_->CallFaults(
      [&](api_server::FaultControl& faults, auto reply) { faults.Heal(target, std::move(reply)); });
}

}  // namespace pinnace::simulation
