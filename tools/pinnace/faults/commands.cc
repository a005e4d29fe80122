#include "tools/pinnace/faults/commands.h"

#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "libs/text/json.h"
#include "tools/local/connection.h"
#include "tools/local/fault_calls.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::cli {
namespace {

constexpr char kTargetHelp[] =
    "node/NAME, zone/NAME, api-server, controller-manager, scheduler or client";

struct FaultFlags {
  std::vector<std::string> targets;
  std::optional<absl::Duration> delay;
};

// With no `type`, it heals. `prefix` goes before each target.
absl::Status SetFaults(const GlobalOptions& globals, const FaultFlags& flags,
                       std::optional<v1::Fault::Type> type, const std::string& prefix) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  for (const std::string& name : flags.targets) {
    const std::string target = absl::StartsWith(name, prefix) ? name : prefix + name;
    const v1::Fault fault = MakeFault(target, type.value_or(v1::Fault::TYPE_UNSPECIFIED),
                                      flags.delay.value_or(absl::ZeroDuration()));
    const absl::StatusOr<v1::FaultList> now =
        type ? local::InjectFault(**cluster, fault) : local::HealFault(**cluster, target);
    if (!now.ok()) return now.status();
    Print(absl::StrCat(type ? Describe(fault) : target + " is healed", "\n"));
  }
  return absl::OkStatus();
}

struct FaultVerb {
  const char* name;
  std::optional<v1::Fault::Type> type;
  const char* summary;
  bool for_nodes = false;  // The command `node` has it too.
};

constexpr FaultVerb kFaultVerbs[] = {
    {"partition", v1::Fault::PARTITION, "Cut off from the cluster, and leave running", true},
    {"pause", v1::Fault::PAUSE, "Freeze, and let the writes sent meanwhile land late", true},
    {"stop", v1::Fault::STOP, "Crash, and keep away until healed"},
    {"delay", v1::Fault::DELAY, "Make replies and watches late"},
    {"drop-replies", v1::Fault::DROP_REPLIES, "Commit writes, and lose their replies"},
    {"heal", std::nullopt, "End a fault", true},
};

void AddFaultVerb(Command& parent, const FaultVerb& verb, bool of_nodes,
                  const GlobalOptions& globals) {
  auto flags = std::make_shared<FaultFlags>();
  Command command = parent.Subcommand(verb.name, verb.summary);
  command
      .Option(of_nodes ? "name" : "target", flags->targets,
              of_nodes ? "The nodes" : absl::StrCat(kTargetHelp, verb.type ? "" : "; or all"))
      .Required();
  const bool delays = verb.type == v1::Fault::DELAY;
  if (delays) command.Option("--by", flags->delay, "How late").Required();
  command.Examples(absl::StrCat("Examples:\n  pinnace ", of_nodes ? "node " : "fault ", verb.name,
                                of_nodes ? " node-1" : " scheduler zone/zone-a",
                                delays ? " --by 2s" : ""));
  command.OnRun([flags, &verb, of_nodes, &globals] {
    return SetFaults(globals, *flags, verb.type, of_nodes ? NodeTarget("") : "");
  });
}

absl::Status PrintFaults(const GlobalOptions& globals, bool as_json) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<v1::FaultList> list = local::ListFaults(**cluster);
  if (!list.ok()) return list.status();
  boost::json::array items;
  std::string lines;
  for (const v1::Fault& fault : list->faults()) {
    items.push_back({{"target", fault.target()},
                     {"type", v1::Fault::Type_Name(fault.type())},
                     {"delay", fault.delay()}});
    absl::StrAppend(&lines, Describe(fault), "\n");
  }
  Print(as_json         ? WriteJson(boost::json::object{{"faults", items}}, {.indent = 2}) + "\n"
        : lines.empty() ? "No fault is in force.\n"
                        : lines);
  return absl::OkStatus();
}

void AddFaultListCommand(Command& fault, const GlobalOptions& globals) {
  auto output = std::make_shared<std::string>();
  Command list = fault.Subcommand("list", "Show the faults in force");
  list.Option("-o,--output", *output, "Print JSON").OneOf({"json"});
  list.Examples("Examples:\n  pinnace fault list -o json");
  list.OnRun([output, &globals] { return PrintFaults(globals, *output == "json"); });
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
  for (const FaultVerb& verb : kFaultVerbs) AddFaultVerb(fault, verb, false, globals);
  AddCrashCommand(fault, globals);
  AddFaultListCommand(fault, globals);
}

void AddNodeFaultCommands(Command& node, const GlobalOptions& globals) {
  for (const FaultVerb& verb : kFaultVerbs) {
    if (verb.for_nodes) AddFaultVerb(node, verb, true, globals);
  }
}

}  // namespace pinnace::cli
