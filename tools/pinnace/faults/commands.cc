#include "tools/pinnace/faults/commands.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/text/json.h"
#include "tools/local/connection.h"
#include "tools/local/fault_calls.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

constexpr char kTargetHelp[] =
    "node/NAME, zone/NAME, api-server, controller-manager, scheduler or client";

struct FaultFlags {
  std::vector<std::string> targets;
  std::optional<absl::Duration> delay;
};

struct FaultVerb {
  const char* name;
  std::optional<v1::Fault::Type> type;  // Nothing for the verb that heals.
  const char* summary;
  bool for_nodes = false;  // Whether the command `node` has the verb too.
};

constexpr FaultVerb kFaultVerbs[] = {
    {"partition", v1::Fault::PARTITION, "Cut off from the cluster, and leave running",
     /*for_nodes=*/true},
    {"pause", v1::Fault::PAUSE, "Freeze, and let the writes sent meanwhile land late",
     /*for_nodes=*/true},
    {"stop", v1::Fault::STOP, "Crash, and keep away until healed"},
    {"delay", v1::Fault::DELAY, "Make replies and watches late"},
    {"drop-replies", v1::Fault::DROP_REPLIES, "Commit writes, and lose their replies"},
    {"heal", std::nullopt, "End a fault", /*for_nodes=*/true},
};

// Injects the verb's fault into one target, or heals the target, and says so.
absl::Status SetFault(local::Connection& cluster, const FaultVerb& verb, const std::string& target,
                      absl::Duration delay) {
  if (!verb.type) {
    absl::Status status = local::HealFault(cluster, target).status();
    if (status.ok()) Print(target + " is healed\n");
    return status;
  }
  const v1::Fault fault = MakeFault(target, *verb.type, delay);
  absl::Status status = local::InjectFault(cluster, fault).status();
  if (status.ok()) Print(absl::StrCat(Describe(fault), "\n"));
  return status;
}

// Applies the verb to each target, after putting `prefix` before any target that lacks it.
absl::Status SetFaults(const GlobalOptions& globals, const FaultVerb& verb, const FaultFlags& flags,
                       const std::string& prefix) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::Duration delay = flags.delay.value_or(absl::ZeroDuration());
  for (const std::string& name : flags.targets) {
    const std::string target = absl::StartsWith(name, prefix) ? name : prefix + name;
    if (absl::Status status = SetFault(**cluster, verb, target, delay); !status.ok()) return status;
  }
  return absl::OkStatus();
}

// Adds `pinnace fault VERB TARGET...`.
void AddFaultVerb(Command& fault, const FaultVerb& verb, const GlobalOptions& globals) {
  auto flags = std::make_shared<FaultFlags>();
  Command command = fault.Subcommand(verb.name, verb.summary);
  command.Option("target", flags->targets, absl::StrCat(kTargetHelp, verb.type ? "" : "; or all"))
      .Required();
  std::string examples =
      absl::StrCat("Examples:\n  pinnace fault ", verb.name, " scheduler zone/zone-a");
  if (verb.type == v1::Fault::DELAY) {
    command.Option("--by", flags->delay, "How late").Required();
    examples += " --by 2s";
  }
  command.Examples(examples);
  command.OnRun(
      [flags, &verb, &globals] { return SetFaults(globals, verb, *flags, /*prefix=*/""); });
}

// Adds `pinnace node VERB NAME...`.
void AddNodeFaultVerb(Command& node, const FaultVerb& verb, const GlobalOptions& globals) {
  auto flags = std::make_shared<FaultFlags>();
  Command command = node.Subcommand(verb.name, verb.summary);
  command.Option("name", flags->targets, "The nodes").Required();
  command.Examples(absl::StrCat("Examples:\n  pinnace node ", verb.name, " node-1"));
  command.OnRun([flags, &verb, &globals] {
    return SetFaults(globals, verb, *flags, /*prefix=*/NodeTarget(""));
  });
}

std::string FaultsAsJson(const v1::FaultList& list) {
  boost::json::array items;
  for (const v1::Fault& fault : list.faults()) {
    items.push_back({{"target", fault.target()},
                     {"type", v1::Fault::Type_Name(fault.type())},
                     {"delay", fault.delay()}});
  }
  return WriteJson(boost::json::object{{"faults", items}}, {.indent = 2}) + "\n";
}

std::string FaultsAsText(const v1::FaultList& list) {
  if (list.faults().empty()) return "No fault is in force.\n";
  std::string lines;
  for (const v1::Fault& fault : list.faults()) absl::StrAppend(&lines, Describe(fault), "\n");
  return lines;
}

absl::Status PrintFaults(const GlobalOptions& globals, bool as_json) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<v1::FaultList> list = local::ListFaults(**cluster);
  if (!list.ok()) return list.status();
  Print(as_json ? FaultsAsJson(*list) : FaultsAsText(*list));
  return absl::OkStatus();
}

void AddFaultListCommand(Command& fault, const GlobalOptions& globals) {
  auto output = std::make_shared<std::string>();
  Command list = fault.Subcommand("list", "Show the faults in force");
  list.Option("-o,--output", *output, "Print JSON").OneOf({"json"});
  list.Examples("Examples:\n  pinnace fault list -o json");
  list.OnRun([output, &globals] { return PrintFaults(globals, /*as_json=*/*output == "json"); });
}

void AddCrashCommand(Command& fault, const GlobalOptions& globals) {
  auto request = std::make_shared<v1::CrashContainerRequest>();
  Command crash = fault.Subcommand("crash", "Kill a pod's container, as by SIGKILL");
  crash.Option("pod", *request->mutable_pod(), "The pod").Required();
  crash.Option("-c,--container", *request->mutable_container(), "Default: its first")
      .Placeholder("NAME");
  crash.Option("-n,--namespace", *request->mutable_namespace_(), "Default: default")
      .Placeholder("NAME");
  crash.Examples("Examples:\n  pinnace fault crash web-x7k2p -c sidecar");
  crash.OnRun([request, &globals] {
    const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
        local::Connection::Open(globals.Folder());
    if (!cluster.ok()) return cluster.status();
    request->set_pod(std::string(absl::StripPrefix(request->pod(), "pod/")));
    absl::Status status = (*cluster)->Call(FaultsMethod("CrashContainer"), *request).status();
    if (status.ok()) Print(absl::StrCat("pod/", request->pod(), " crashed\n"));
    return status;
  });
}

}  // namespace

void AddFaultCommand(Command& program, const GlobalOptions& globals) {
  Command fault = program.Subcommand("fault", "Break a part of the cluster, or heal it");
  fault.Examples(R"(Examples:
  pinnace fault partition zone/zone-a
  pinnace fault stop scheduler
  pinnace fault delay controller-manager --by 2s
  pinnace fault drop-replies client            Your writes land, and seem to fail
  pinnace fault heal all

A target has one fault at a time, until it is healed. On a real node, stop kills the containers,
pause freezes them, and partition cuts the pods off. In a cluster that `pinnace up` made, `up` heals
every fault too.)");
  for (const FaultVerb& verb : kFaultVerbs) AddFaultVerb(fault, verb, globals);
  AddCrashCommand(fault, globals);
  AddFaultListCommand(fault, globals);
}

void AddNodeFaultCommands(Command& node, const GlobalOptions& globals) {
  for (const FaultVerb& verb : kFaultVerbs) {
    if (verb.for_nodes) AddNodeFaultVerb(node, verb, globals);
  }
}

}  // namespace pinnace::cli
