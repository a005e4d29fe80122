#include <unistd.h>

#include <memory>
#include <optional>

#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/commands.h"
#include "tools/pinnace/containers/container_options.h"
#include "tools/pinnace/containers/exec_session.h"
#include "tools/pinnace/containers/terminal.h"
#include "tools/pinnace/output.h"

namespace pinnace::cli {
namespace {

struct ExecOptions {
  ContainerOptions target;
  bool with_input = false;
  bool tty = false;
};

absl::Status Exec(const GlobalOptions& globals, const ExecOptions& options, RemoteCommand& remote) {
  if (remote.words.empty()) {
    return absl::InvalidArgumentError("give the command after --, as in `pinnace exec web -- ls`");
  }
  v1::ExecStart start;
  if (absl::Status status = options.target.Fill(start); !status.ok()) return status;
  for (const std::string& word : remote.words) start.add_command(word);
  start.set_with_input(options.with_input);
  start.set_tty(options.tty && options.with_input && isatty(STDIN_FILENO) != 0);
  if (options.tty && !start.tty()) {
    PrintWarnings({"-t is ignored: it needs -i, and a terminal as the standard input"});
  }

  // The terminal must be made before the connection, which starts threads.
  std::optional<Terminal> terminal;
  if (start.tty()) terminal.emplace();
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<int> exit_status =
      RunExecSession(**cluster, start, terminal ? &*terminal : nullptr);
  if (!exit_status.ok()) return exit_status.status();
  remote.exit_status = *exit_status;
  return absl::OkStatus();
}

}  // namespace

void AddExecCommand(Command& program, const GlobalOptions& globals, RemoteCommand& remote) {
  auto options = std::make_shared<ExecOptions>();
  Command exec = program.Subcommand("exec", "Run a command in a container");
  options->target.AddTo(exec);
  exec.Flag("-i,--stdin", options->with_input, "Pass the standard input to the command");
  exec.Flag("-t,--tty", options->tty, "With -i, give the command a terminal");
  exec.Examples(R"(The command follows --. No shell reads it, and pinnace exits with its status.

Examples:
  pinnace exec web-x7k2p -- ls /www
  pinnace exec -it web-x7k2p -c proxy -- sh
  pinnace exec -i web-x7k2p -- tee /www/index.html < index.html)");
  exec.OnRun([options, &globals, &remote] { return Exec(globals, *options, remote); });
}

}  // namespace pinnace::cli
