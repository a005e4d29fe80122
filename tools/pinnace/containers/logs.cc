#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <memory>
#include <optional>

#include <absl/time/clock.h>

#include "libs/base/text.h"
#include "libs/object/times.h"
#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/commands.h"
#include "tools/pinnace/containers/container_options.h"

namespace pinnace::cli {
namespace {

constexpr int kWholeLog = -1;

struct LogsOptions {
  ContainerOptions target;
  bool follow = false;
  bool previous = false;
  bool timestamps = false;
  int tail = kWholeLog;
  std::optional<absl::Duration> since;
};

absl::Status PrintLogs(const GlobalOptions& globals, const LogsOptions& options) {
  v1::LogsRequest request;
  if (absl::Status status = options.target.Fill(request); !status.ok()) return status;
  request.set_follow(options.follow);
  request.set_previous(options.previous);
  request.set_timestamps(options.timestamps);
  if (options.tail != kWholeLog) request.set_tail_lines(options.tail);
  if (options.since) {
    const absl::Time start = std::max(absl::Now() - *options.since, absl::UnixEpoch());
    *request.mutable_since_time() = ToTimestamp(start);
  }

  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const std::unique_ptr<DuplexCall> call = (*cluster)->CallAgent("Logs");
  call->Write(request.SerializeAsString(), [] {});
  call->EndWriting();

  // A log holds whatever strangers sent to the container, so its control characters must not reach
  // a terminal.
  const bool to_terminal = isatty(STDOUT_FILENO) != 0;
  v1::LogsResponse response;
  while (std::cout) {
    const absl::StatusOr<std::optional<std::string>> reply = (*cluster)->Read(*call);
    if (!reply.ok()) return reply.status();
    if (!reply->has_value()) return absl::OkStatus();
    if (!response.ParseFromString(**reply)) return absl::DataLossError("a reply is damaged");
    std::cout << (to_terminal ? Printable(response.data()) : response.data()) << std::flush;
  }
  return absl::OkStatus();  // main() reports the failed write.
}

}  // namespace

void AddLogsCommand(Command& program, const GlobalOptions& globals) {
  auto options = std::make_shared<LogsOptions>();
  Command logs = program.Subcommand("logs", "Print what a container has written");
  options->target.AddTo(logs);
  logs.Flag("-f,--follow", options->follow, "Go on with new lines until the container exits");
  logs.Flag("-p,--previous", options->previous, "The run before the container's last restart");
  logs.Flag("--timestamps", options->timestamps, "Begin each line with its time");
  logs.Option("--tail", options->tail, "Only this many lines from the end (default: -1, for all)")
      .Placeholder("N")
      .Between(kWholeLog, INT32_MAX);
  logs.Option("--since", options->since, "Only the lines newer than this, such as 30s or 2h");
  logs.Examples(R"(Examples:
  pinnace logs web-x7k2p
  pinnace logs -f --tail 10 web-x7k2p -c proxy
  pinnace logs --previous web-x7k2p      See why it crashed)");
  logs.OnRun([options, &globals] { return PrintLogs(globals, *options); });
}

}  // namespace pinnace::cli
