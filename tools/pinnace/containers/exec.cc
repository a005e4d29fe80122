#include <unistd.h>

#include <deque>
#include <iostream>
#include <memory>
#include <optional>
#include <utility>

#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"
#include "tools/pinnace/containers/commands.h"
#include "tools/pinnace/containers/container_options.h"
#include "tools/pinnace/containers/terminal.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::cli {
namespace {

constexpr int kSignalStatusBase = 128;

struct ExecOptions {
  ContainerOptions target;
  bool with_input = false;
  bool tty = false;
};

// One command in a container, joined to this process's standard streams.
class ExecSession {
 public:
  // `terminal` is null unless the command is to have one.
  ExecSession(local::Connection& cluster, Terminal* terminal)
      : cluster_(cluster), terminal_(terminal), call_(cluster.CallAgent("Exec")) {}

  // Gives the status to exit with.
  absl::StatusOr<int> Run(const v1::ExecStart& start) {
    v1::ExecRequest request;
    *request.mutable_start() = start;
    Send(request, [] {});
    if (terminal_ != nullptr) {
      signals_.emplace(terminal_->signals(), cluster_.loop());
      SendSize();
      WatchSignals();
    }
    call_->Read([this, &start](const NextReply& accepted) {
      if (!accepted.ok()) return End(cluster_.Explained(accepted.status()));
      if (terminal_ != nullptr) terminal_->MakeRaw();
      if (start.with_input()) {
        input_.emplace(STDIN_FILENO, cluster_.loop());
        SendInput();
      }
      ShowOutput();
    });
    while (!outcome_) cluster_.loop().Run();
    return *outcome_;
  }

 private:
  using NextReply = absl::StatusOr<std::optional<std::string>>;

  void End(absl::StatusOr<int> outcome) {
    if (!outcome_) outcome_ = std::move(outcome);
    cluster_.loop().Stop();
  }

  void ShowOutput() {
    call_->Read([this](const NextReply& reply) {
      if (!reply.ok()) return End(cluster_.Explained(reply.status()));
      v1::ExecResponse response;
      if (!*reply || !response.ParseFromString(**reply)) {
        return End(absl::DataLossError("the command's exit status did not arrive"));
      }
      if (response.has_exit_code()) return End(response.exit_code());
      std::cerr << response.error_output();
      if (!(std::cout << response.output() << std::flush)) return End(1);
      ShowOutput();
    });
  }

  void SendInput() {
    input_->Read([this](std::string bytes) {
      v1::ExecRequest request;
      if (bytes.empty()) {
        request.set_close_input(true);
        return Send(request, [] {});
      }
      request.set_input(std::move(bytes));
      Send(request, [this] { SendInput(); });
    });
  }

  void SendSize() {
    v1::ExecRequest request;
    *request.mutable_resize() = Terminal::Size();
    Send(request, [] {});
  }

  void WatchSignals() {
    signals_->Read([this](const std::string& read) {
      if (const std::optional<int> signal = Terminal::EndingSignal(read)) {
        return End(kSignalStatusBase + *signal);
      }
      SendSize();
      if (!read.empty()) WatchSignals();
    });
  }

  // Input and resizes take turns, as a call has one write at a time.
  void Send(const v1::ExecRequest& request, Task on_sent) {
    unsent_.emplace_back(request.SerializeAsString(), std::move(on_sent));
    if (unsent_.size() == 1) SendOldest();
  }

  void SendOldest() {
    call_->Write(std::move(unsent_.front().first), [this] {
      Task on_sent = std::move(unsent_.front().second);
      unsent_.pop_front();
      if (!unsent_.empty()) SendOldest();
      on_sent();
    });
  }

  local::Connection& cluster_;
  Terminal* const terminal_;
  const std::unique_ptr<DuplexCall> call_;
  std::deque<std::pair<std::string, Task>> unsent_;
  std::optional<BackgroundReader> input_;
  std::optional<BackgroundReader> signals_;
  std::optional<absl::StatusOr<int>> outcome_;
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

  std::optional<Terminal> terminal;
  if (start.tty()) terminal.emplace();
  const absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<int> status =
      ExecSession(**cluster, terminal ? &*terminal : nullptr).Run(start);
  if (status.ok()) remote.exit_status = *status;
  return status.status();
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
