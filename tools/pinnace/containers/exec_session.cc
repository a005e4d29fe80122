#include "tools/pinnace/containers/exec_session.h"

#include <unistd.h>

#include <deque>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "tools/local/connection.h"
#include "tools/pinnace/containers/background_reader.h"

namespace pinnace::cli {
namespace {

// As in a shell, a signal N makes the exit status 128 + N.
constexpr int kSignalStatusBase = 128;

class ExecSession {
 public:
  ExecSession(local::Connection& cluster, Terminal* terminal)
      : cluster_(cluster), terminal_(terminal), call_(cluster.CallAgent("Exec")) {}

  absl::StatusOr<int> Run(const v1::ExecStart& start) {
    v1::ExecRequest request;
    *request.mutable_start() = start;
    Send(request);
    if (terminal_ != nullptr) {
      signals_.emplace(terminal_->signals(), cluster_.loop());
      SendSize();
      WatchSignals();
    }
    call_->Read(
        [this, &start](const NextReply& reply) { OnFirstReply(reply, start.with_input()); });
    while (!outcome_) cluster_.loop().Run();
    return *outcome_;
  }

 private:
  using NextReply = absl::StatusOr<std::optional<std::string>>;

  struct QueuedRequest {
    std::string bytes;
    Task on_sent;
  };

  void End(absl::StatusOr<int> outcome) {
    if (!outcome_) outcome_ = std::move(outcome);
    cluster_.loop().Stop();
  }

  // The first reply says only that the agent has accepted the command.
  void OnFirstReply(const NextReply& reply, bool with_input) {
    if (!reply.ok()) {
      End(cluster_.Explained(reply.status()));
      return;
    }
    if (terminal_ != nullptr) terminal_->MakeRaw();
    if (with_input) {
      input_.emplace(STDIN_FILENO, cluster_.loop());
      SendInput();
    }
    ReadOutput();
  }

  void ReadOutput() {
    call_->Read([this](const NextReply& reply) { OnOutput(reply); });
  }

  void OnOutput(const NextReply& reply) {
    if (!reply.ok()) {
      End(cluster_.Explained(reply.status()));
      return;
    }
    v1::ExecResponse response;
    if (!reply->has_value() || !response.ParseFromString(**reply)) {
      End(absl::DataLossError("the command's exit status did not arrive"));
      return;
    }
    if (response.has_exit_code()) {
      End(response.exit_code());
      return;
    }
    std::cerr << response.error_output();
    std::cout << response.output() << std::flush;
    if (!std::cout) {
      End(1);  // main() reports the failed write.
      return;
    }
    ReadOutput();
  }

  // Sends the standard input, reading each piece once the piece before it has been sent.
  void SendInput() {
    input_->Read([this](std::string bytes) {
      v1::ExecRequest request;
      if (bytes.empty()) {
        request.set_close_input(true);
        Send(request);
      } else {
        request.set_input(std::move(bytes));
        Send(request, [this] { SendInput(); });
      }
    });
  }

  void SendSize() {
    v1::ExecRequest request;
    *request.mutable_resize() = Terminal::Size();
    Send(request);
  }

  // Passes on each change of the terminal's size, until another signal ends the session.
  void WatchSignals() {
    signals_->Read([this](const std::string& records) {
      if (const std::optional<int> signal = Terminal::EndingSignal(records)) {
        End(kSignalStatusBase + *signal);
        return;
      }
      SendSize();
      if (!records.empty()) WatchSignals();
    });
  }

  // Queues a request, because input and resizes share a call that allows one write at a time.
  void Send(const v1::ExecRequest& request, Task on_sent = [] {}) {
    queue_.push_back({.bytes = request.SerializeAsString(), .on_sent = std::move(on_sent)});
    if (queue_.size() == 1) SendOldest();
  }

  void SendOldest() {
    call_->Write(std::move(queue_.front().bytes), [this] {
      Task on_sent = std::move(queue_.front().on_sent);
      queue_.pop_front();
      if (!queue_.empty()) SendOldest();
      on_sent();
    });
  }

  local::Connection& cluster_;
  Terminal* const terminal_;
  const std::unique_ptr<DuplexCall> call_;
  std::deque<QueuedRequest> queue_;  // The first request is being written.
  std::optional<BackgroundReader> input_;
  std::optional<BackgroundReader> signals_;
  std::optional<absl::StatusOr<int>> outcome_;  // Set when the session ends.
};

}  // namespace

absl::StatusOr<int> RunExecSession(local::Connection& cluster, const v1::ExecStart& start,
                                   Terminal* terminal) {
  return ExecSession(cluster, terminal).Run(start);
}

}  // namespace pinnace::cli
