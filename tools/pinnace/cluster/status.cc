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

#include "tools/local/client_files.h"
#include "tools/local/cluster/kubeconfig_file.h"
#include "tools/local/cluster/local_cluster.h"
#include "tools/local/cluster/process_health.h"
#include "tools/local/connection.h"
#include "tools/local/fault_calls.h"
#include "tools/local/folder_path.h"
#include "tools/pinnace/cluster/commands.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::cli {
namespace {

namespace json = boost::json;

bool IsWhole(const local::ProcessState& process) {
  return process.pid && process.stopped_nodes.empty();
}

bool IsServing(const local::ProcessHealth& health) {
  return health.state == local::ProcessHealth::State::kServing;
}

const char* StateName(const local::ProcessHealth& health) {
  switch (health.state) {
    case local::ProcessHealth::State::kStopped:
      return "stopped";
    case local::ProcessHealth::State::kServing:
      return "running";
    case local::ProcessHealth::State::kPaused:
      return "paused";
    case local::ProcessHealth::State::kSilent:
      return "stuck";
    case local::ProcessHealth::State::kNotServing:
      break;
  }
  return "failing";
}

// A line for each process that lives but does not serve, with what would help it.
std::string DescribeProblems(const std::filesystem::path& folder,
                             const std::vector<local::ProcessState>& processes,
                             const std::vector<local::ProcessHealth>& healths) {
  std::string lines;
  for (size_t i = 0; i < processes.size(); ++i) {
    const local::ProcessState& process = processes[i];
    const local::ProcessHealth& health = healths[i];
    if (!process.pid || IsServing(health)) continue;
    absl::StrAppend(&lines, process.name, " does not serve: ", health.problem, ".");
    if (health.state == local::ProcessHealth::State::kPaused) {
      absl::StrAppend(&lines, " `kill -CONT ", *process.pid, "` lets it go on.");
    } else if (health.state == local::ProcessHealth::State::kSilent) {
      absl::StrAppend(&lines, " See ", process.log.string(), "; `", local::ProgramFor(folder),
                      " down` ends it, and the cluster can then be started again.");
    }
    lines += "\n";
  }
  return lines;
}

std::string DescribeNodes(const local::ProcessState& process) {
  const auto some = [](const std::vector<std::string>& names) {
    if (names.size() <= 3) return absl::StrJoin(names, ", ");
    return absl::StrCat(names.size(), " from ", names.front(), " to ", names.back());
  };
  if (!process.pid) return some(process.stopped_nodes);
  if (process.stopped_nodes.empty()) return some(process.running_nodes);
  return absl::StrCat(some(process.running_nodes), "; stopped: ", some(process.stopped_nodes));
}

void PrintTable(const std::vector<local::ProcessState>& processes,
                const std::vector<local::ProcessHealth>& healths) {
  size_t width = 0;
  for (const local::ProcessState& process : processes) width = std::max(width, process.name.size());
  const auto row = [&](const std::string& name, const char* state, const std::string& pid,
                       const std::string& nodes) {
    std::cout << absl::StrFormat("%-*s   %-7s   %-7s   %s\n", width, name, state, pid,
                                 nodes.empty() ? "-" : nodes);
  };
  row("PROCESS", "STATE", "PID", "NODES");
  for (size_t i = 0; i < processes.size(); ++i) {
    const local::ProcessState& process = processes[i];
    row(process.name, StateName(healths[i]), process.pid ? absl::StrCat(*process.pid) : "-",
        DescribeNodes(process));
  }
}

json::array ProcessesToJson(const std::vector<local::ProcessState>& processes,
                            const std::vector<local::ProcessHealth>& healths) {
  json::array items;
  for (size_t i = 0; i < processes.size(); ++i) {
    const local::ProcessState& process = processes[i];
    items.push_back(json::object{
        {"name", process.name},
        {"running", process.pid.has_value()},
        {"serving", IsServing(healths[i])},
        {"problem", healths[i].problem},
        {"pid", process.pid ? json::value(*process.pid) : json::value()},
        {"log", process.log.string()},
        {"runningNodes", json::value_from(process.running_nodes)},
        {"stoppedNodes", json::value_from(process.stopped_nodes)},
    });
  }
  return items;
}

void MentionFaults(const std::filesystem::path& folder) {
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(folder);
  if (!cluster.ok()) return;
  const v1::FaultList list = local::ListFaults(**cluster).value_or(v1::FaultList());
  for (const v1::Fault& fault : list.faults()) {
    Print(absl::StrCat("Fault: ", Describe(fault), ".\n"));
  }
}

absl::Status Status(const std::filesystem::path& folder, bool as_json) {
  const absl::StatusOr<std::vector<local::ProcessState>> processes =
      local::LocalCluster(folder).Processes();
  if (!processes.ok()) return processes.status();
  const absl::StatusOr<std::vector<local::ProcessHealth>> healths =
      local::CheckProcesses(folder, *processes);
  if (!healths.ok()) return healths.status();
  const bool all_running = std::ranges::all_of(*processes, IsWhole);
  const bool up = all_running && std::ranges::all_of(*healths, IsServing);
  const std::vector<std::string> addresses =
      absl::StrSplit(local::ReadAddresses(folder).value_or(""), ',');
  const std::string server = local::ReadHttpsAccess(folder).value_or(local::HttpsAccess()).server;
  const std::string https_address(absl::StripPrefix(server, "https://"));
  if (as_json) {
    std::cout << json::object{{"up", up},
                              {"dir", folder.string()},
                              {"grpcAddress", addresses.front()},
                              {"grpcAddresses", json::value_from(addresses)},
                              {"httpsAddress", https_address},
                              {"kubeconfig", (folder / local::kKubeconfigFile).string()},
                              {"processes", ProcessesToJson(*processes, *healths)}}
              << "\n";
  } else {
    PrintTable(*processes, *healths);
    Print("\n" + DescribeProblems(folder, *processes, *healths));
    if (up) {
      Print(absl::StrCat("The cluster is up, with gRPC at ", absl::StrJoin(addresses, ", "),
                         server.empty() ? "" : " and HTTPS at ", https_address, ".\n"));
    }
    if (!all_running) {
      Print(absl::StrCat("`", local::ProgramFor(folder), " up` starts what is stopped.\n"));
    }
    if (IsServing(healths->front())) MentionFaults(folder);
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

The exit status is 0 if every process and node is running and serves, and otherwise 1.)");
  status.OnRun([output, &globals] { return Status(globals.Folder(), *output == "json"); });
}

}  // namespace pinnace::cli
