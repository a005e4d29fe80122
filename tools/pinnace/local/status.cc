#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <boost/json.hpp>

#include "tools/pinnace/faults/calls.h"
#include "tools/pinnace/local/commands.h"
#include "tools/pinnace/local/kubeconfig_file.h"
#include "tools/pinnace/local/local_cluster.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace {
namespace {

namespace json = boost::json;

bool IsWhole(const ProcessState& process) { return process.pid && process.stopped_nodes.empty(); }

std::string DescribeNodes(const ProcessState& process) {
  const auto some = [](const std::vector<std::string>& names) {
    if (names.size() <= 3) return absl::StrJoin(names, ", ");
    return absl::StrCat(names.size(), " from ", names.front(), " to ", names.back());
  };
  if (!process.pid) return some(process.stopped_nodes);
  if (process.stopped_nodes.empty()) return some(process.running_nodes);
  return absl::StrCat(some(process.running_nodes), "; stopped: ", some(process.stopped_nodes));
}

void PrintTable(const std::vector<ProcessState>& processes) {
  size_t width = 0;
  for (const ProcessState& process : processes) width = std::max(width, process.name.size());
  const auto row = [&](const std::string& name, const char* state, const std::string& pid,
                       const std::string& nodes) {
    std::cout << absl::StrFormat("%-*s   %-7s   %-7s   %s\n", width, name, state, pid,
                                 nodes.empty() ? "-" : nodes);
  };
  row("PROCESS", "STATE", "PID", "NODES");
  for (const ProcessState& process : processes) {
    row(process.name, process.pid ? "running" : "stopped",
        process.pid ? absl::StrCat(*process.pid) : "-", DescribeNodes(process));
  }
}

json::array ProcessesToJson(const std::vector<ProcessState>& processes) {
  json::array items;
  for (const ProcessState& process : processes) {
    items.push_back(json::object{
        {"name", process.name},
        {"running", process.pid.has_value()},
        {"pid", process.pid ? json::value(*process.pid) : json::value()},
        {"log", process.log.string()},
        {"runningNodes", json::value_from(process.running_nodes)},
        {"stoppedNodes", json::value_from(process.stopped_nodes)},
    });
  }
  return items;
}

void MentionFaults(const std::filesystem::path& folder) {
  const absl::StatusOr<std::unique_ptr<Connection>> cluster = Connection::Open(folder);
  if (!cluster.ok()) return;
  const v1::FaultList list = ListFaults(**cluster).value_or(v1::FaultList());
  for (const v1::Fault& fault : list.faults())
    Print(absl::StrCat("Fault: ", Describe(fault), ".\n"));
}

absl::Status Status(const std::filesystem::path& folder, bool as_json) {
  const absl::StatusOr<std::vector<ProcessState>> processes = LocalCluster(folder).Processes();
  if (!processes.ok()) return processes.status();
  const bool up = std::ranges::all_of(*processes, IsWhole);
  const std::vector<std::string> addresses =
      absl::StrSplit(ReadAddresses(folder).value_or(""), ',');
  const std::string server = ReadHttpsAccess(folder).value_or(HttpsAccess()).server;
  const std::string https_address(absl::StripPrefix(server, "https://"));
  if (as_json) {
    std::cout << json::object{{"up", up},
                              {"dir", folder.string()},
                              {"grpcAddress", addresses.front()},
                              {"grpcAddresses", json::value_from(addresses)},
                              {"httpsAddress", https_address},
                              {"kubeconfig", (folder / kKubeconfigFile).string()},
                              {"processes", ProcessesToJson(*processes)}}
              << "\n";
  } else {
    PrintTable(*processes);
    std::cout << (up ? absl::StrCat("\nThe cluster is up, with gRPC at ",
                                    absl::StrJoin(addresses, ", "),
                                    server.empty() ? "" : " and HTTPS at ", https_address, ".\n")
                     : absl::StrCat("\n`", ProgramFor(folder), " up` starts what is stopped.\n"));
    if (processes->front().pid) MentionFaults(folder);
  }
  return up ? absl::OkStatus() : absl::UnavailableError("");
}

}  // namespace

void AddStatusCommand(Command& program, const GlobalOptions& globals) {
  auto output = std::make_shared<std::string>();
  Command status = program.Subcommand("status", "Show each of the cluster's processes");
  status.Option("-o,--output", *output, "Print JSON instead of a table").OneOf({"json"});
  status.Examples(R"(Examples:
  pinnace status
  pinnace status -o json | jq -r .grpcAddress

The exit status is 0 if every process and node is running, and otherwise 1.)");
  status.OnRun([output, &globals] { return Status(globals.Folder(), *output == "json"); });
}

}  // namespace pinnace
