#include <filesystem>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "tools/local/cluster/foreign_nodes.h"
#include "tools/local/cluster/local_cluster.h"
#include "tools/pinnace/cluster/commands.h"
#include "tools/pinnace/cluster/node_flags.h"
#include "tools/pinnace/cluster/open_cluster.h"

namespace pinnace::cli {
namespace {

absl::Status AddNode(const local::LocalCluster& cluster, const NodeFlags& flags) {
  const absl::StatusOr<v1::Node> node = NodeFromFlags(flags);
  if (!node.ok()) return node.status();
  const absl::StatusOr<std::string> name = cluster.AddNode(*node);
  if (!name.ok()) return name.status();
  std::cout << "node/" << *name << " added\n";
  return absl::OkStatus();
}

void AddNodeAddCommand(Command& node, const GlobalOptions& globals) {
  auto flags = std::make_shared<NodeFlags>();
  Command add = node.Subcommand("add", "Add a simulated node, and wait until it is Ready");
  add.Option("name", flags->name, "Its name (default: the next node-N, in that number's zone)");
  add.Option("--cpu", flags->cpu, "Its CPUs (default: 8)").Placeholder("AMOUNT");
  add.Option("--memory", flags->memory, "Its memory (default: 32Gi)").Placeholder("AMOUNT");
  add.Option("--pods", flags->pods, "How many pods it holds (default: 110)").Placeholder("N");
  add.Option("-l,--label", flags->labels, "A label; may be repeated").Placeholder("KEY=VALUE");
  add.Option("--taint", flags->taints, "A taint; may be repeated")
      .Placeholder("KEY[=VALUE]:EFFECT");
  add.Examples(R"(Examples:
  pinnace node add
  pinnace node add small --cpu 500m --memory 1Gi --label topology.kubernetes.io/zone=zone-a
  pinnace node add gpu-1 --label accelerator=a100 --taint gpu=true:NoSchedule)");
  add.OnRun([flags, &globals] { return AddNode(OpenLocalCluster(globals.Folder()), *flags); });
}

// A subcommand that does one thing to the nodes that it names.
struct NodeVerb {
  const char* name;
  const char* past_tense;
  absl::Status (local::LocalCluster::*run)(const std::vector<std::string>& nodes) const;
  // Takes the place of `run` in a cluster that `pinnace up` did not make. It is null if the verb
  // cannot work there.
  absl::Status (*run_on_foreign)(const std::filesystem::path& folder,
                                 const std::vector<std::string>& nodes);
  const char* summary;
  const char* examples;
};

constexpr NodeVerb kNodeVerbs[] = {
    {.name = "remove",
     .past_tense = "removed",
     .run = &local::LocalCluster::RemoveNodes,
     .run_on_foreign = nullptr,
     .summary = "Stop nodes for good, and delete them",
     .examples = R"(Examples:
  pinnace node remove node-3   Its pods are deleted, and the managed ones replaced)"},
    {.name = "stop",
     .past_tense = "stopped",
     .run = &local::LocalCluster::StopNodes,
     .run_on_foreign = local::StopForeignNodes,
     .summary = "Crash nodes",
     .examples = R"(Examples:
  pinnace node stop node-1
  pinnace node stop node-1 node-4   All of zone-a, in a cluster of six

The cluster is not told. It marks a node NotReady once the node grace has passed, and evicts its
pods after the eviction delay. `pinnace node start` or `pinnace up` brings the node back, and its
containers restart. In a cluster that `pinnace up` did not make, such as that of compose, this is
`pinnace fault stop`.)"},
    {.name = "start",
     .past_tense = "started",
     .run = &local::LocalCluster::StartNodes,
     .run_on_foreign = local::StartForeignNodes,
     .summary = "Start stopped nodes, and wait until they are Ready",
     .examples = R"(Examples:
  pinnace node start node-1   The containers of pods that were not yet evicted restart)"},
};

absl::Status RunNodeVerb(const NodeVerb& verb, const std::filesystem::path& folder,
                         const std::vector<std::string>& names) {
  if (verb.run_on_foreign != nullptr && !local::ClusterFolder(folder).HasCluster()) {
    return verb.run_on_foreign(folder, names);
  }
  return std::invoke(verb.run, OpenLocalCluster(folder), names);
}

void AddNodeVerbCommand(Command& node, const NodeVerb& verb, const GlobalOptions& globals) {
  auto names = std::make_shared<std::vector<std::string>>();
  Command command = node.Subcommand(verb.name, verb.summary);
  command.Option("name", *names, "The nodes").Required();
  command.Examples(verb.examples);
  command.OnRun([names, &verb, &globals] {
    absl::Status status = RunNodeVerb(verb, globals.Folder(), *names);
    if (!status.ok()) return status;
    for (const std::string& name : *names) {
      std::cout << "node/" << name << " " << verb.past_tense << "\n";
    }
    return status;
  });
}

}  // namespace

Command AddNodeCommand(Command& program, const GlobalOptions& globals) {
  Command node = program.Subcommand("node", "Add, remove, crash, cut off or restart nodes");
  node.Examples(R"(Examples:
  pinnace node add big --cpu 64 --memory 256Gi
  pinnace node stop node-1
  pinnace node start node-1
  pinnace node partition node-2
  pinnace node heal node-2
  pinnace node remove big)");
  AddNodeAddCommand(node, globals);
  for (const NodeVerb& verb : kNodeVerbs) AddNodeVerbCommand(node, verb, globals);
  return node;
}

}  // namespace pinnace::cli
