#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "libs/base/virtual_time.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/faults/faults.h"
#include "services/api-server/journal/memory_journal.h"
#include "tools/simulation/link_faults.h"
#include "tools/simulation/virtual_webhook.h"

namespace pinnace::v1 {
class ExplainResponse;
class Node;
}  // namespace pinnace::v1

namespace pinnace::simulation {

// A whole cluster in one thread, on virtual time: the real cores of all four services, joined by a
// network whose delays come from a seed. The same seed and the same calls give the same history.
//
//   VirtualCluster cluster({.nodes = 3});
//   cluster.Create(replica_set);
//   cluster.StopNode("node-2");
//   cluster.RunFor(absl::Seconds(10));
//   cluster.List(kinds::kPod, "app=web");
//
// Processes are named "api-server", "controller-manager", "scheduler", and each agent after its
// node.
class VirtualCluster {
 public:
  struct Options {
    int nodes = 3;  // As `pinnace up` makes them: node-1 in zone-a, node-2 in zone-b, and so on.
    uint64_t seed = 1;
    absl::Duration node_grace = absl::Seconds(4);
    absl::Duration eviction_delay = absl::Seconds(2);
    bool controller_manager = true;  // Whether the component starts with the cluster.
    bool scheduler = true;
    std::string scheduler_config;  // The text of a KubeSchedulerConfiguration.
    double loss = 0;               // The LinkFaults::loss of every component's link.
    bool endless_pods = false;     // No pod exits by itself, or waits for a readiness gate.
    absl::Time start = VirtualTime::kStart;
    // Objects that are on the disk from the start, without validation. Each must have a uid.
    std::vector<ObjectPtr> stored;
    VirtualWebhooks webhooks;  // A call to any other webhook fails.
  };

  // Returns once the nodes are Ready.
  explicit VirtualCluster(const Options& options);
  ~VirtualCluster();

  absl::Time Now() const;
  void RunFor(absl::Duration span);
  // Runs until `done` holds. Returns false if `limit` passes first.
  [[nodiscard]] bool RunUntil(absl::FunctionRef<bool()> done,
                              absl::Duration limit = absl::Minutes(1));
  // Runs until nothing but leases has changed for 200 ms, or for at most a minute.
  void Settle();

  // These methods write as an administrator. Each lets time pass until the answer arrives.
  absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch);
  WriteResult Commit(Write write);
  WriteResult Create(const Message& object);
  WriteResult Delete(const Kind& kind, ObjectKey key, Write::Delete options = {});
  WriteResult Scale(const Kind& kind, ObjectKey key, int replicas);
  // Applies a JSON merge patch.
  WriteResult Patch(const Kind& kind, ObjectKey key, std::string json,
                    Subresource subresource = Subresource::kNone);

  // These methods read what is durable right now. They take no virtual time, and work even while
  // the api-server is down.
  const api_server::MemoryDisk& disk() const;
  ObjectPtr Find(const Kind& kind, const ObjectKey& key) const;
  std::vector<ObjectPtr> List(const Kind& kind, absl::string_view label_selector = {}) const;
  // Calls `observer` for every change from now on, as it becomes durable. `before` is null for a
  // new object, and `after` for a removed one.
  void Observe(std::function<void(const ObjectPtr& before, const ObjectPtr& after)> observer);

  // Asks the scheduler, which must be running.
  absl::StatusOr<v1::ExplainResponse> Explain(const ObjectKey& pod);

  // Starts an agent for the node.
  void AddNode(const v1::Node& node);
  // Starts a client of your own, which can be killed and cut off like the others. What `make_core`
  // returns is kept while the process lives.
  using CoreMaker = std::function<std::shared_ptr<void>(Environment, Client&)>;
  void AddProcess(const Identity& identity, CoreMaker make_core);
  // Kills a process, as SIGKILL would: all that is not durable is lost. Writes already sent may
  // still land. An agent that is killed leaves its node's containers running.
  void Kill(const std::string& process);
  // Kills the agent and the containers, which restart once Start() has brought the node back.
  void StopNode(const std::string& name);
  void Start(const std::string& process);
  // Replaces the faults on that process's link; `{}` heals it.
  void SetFaults(const std::string& process, const LinkFaults& faults);
  // Gives the disk the fault, until the next call or until the api-server is killed.
  void SetDiskFault(api_server::MemoryJournal::Fault fault);

  // These methods call the Faults service, as in a real cluster. Each lets time pass until it is
  // answered.
  absl::Status Inject(const v1::Fault& fault);
  absl::Status Heal(const std::string& target);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::simulation

namespace pinnace {

// Programs that link pinnace::gtest know the cluster by this name.
using VirtualCluster = simulation::VirtualCluster;

}  // namespace pinnace
