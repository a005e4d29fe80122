#include <csignal>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "containerd/tasks.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/command_pipes.h"
#include "services/kubelet-agent/runtimes/cri/streams/command_spec.h"
#include "services/kubelet-agent/runtimes/cri/streams/container_process.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr char kProcessSpecType[] = "types.containerd.io/opencontainers/runtime-spec/1/Process";
constexpr int64_t kMaxUnreadBytes = 1 << 20;
constexpr absl::Duration kLongestCommand = absl::Hours(24 * 365);

// A command's life in containerd, which keeps a record of it until that is deleted. Pending calls
// share this object, so it lasts until the command has exited, even if its user has left.
//
// The steps are Begin(), Create(), Start(), Wait(), OnExit() and Delete().
class CommandRun : public std::enable_shared_from_this<CommandRun> {
 public:
  CommandRun(const CallContext& context, ContainerProcess::Options options,
             std::vector<std::string> command, ContainerProcess::OnOpen on_open)
      : api_(context.containerd),
        options_(std::move(options)),
        command_(std::move(command)),
        on_open_(std::move(on_open)),
        pipes_(context.loop) {}

  void Begin() {
    containerd::GetContainerRequest request;
    request.set_id(options_.container_id);
    api_.Call("containers.v1.Containers/Get", request, Then(&CommandRun::Create));
  }

  // Called when the user has gone. None of the user's callbacks runs afterwards.
  void Leave() {
    left_ = true;
    if (connected_) ContinueWithoutUser();
    if (exit_) Delete();
  }

  void Read(Reply<v1::ExecResponse> on_read) {
    on_read_ = std::move(on_read);
    pipes_.Read([this](std::optional<v1::ExecResponse> output) {
      if (output) {
        Reply<v1::ExecResponse> reply = std::exchange(on_read_, nullptr);
        reply(*std::move(output));
        return;
      }
      output_ended_ = true;
      ReportExit();
    });
  }

  void Write(std::string input, Task then) {
    pipes_.Write(std::move(input), [this, then = std::move(then)]() mutable {
      if (!left_) then();
    });
  }

  void Resize(uint16_t width, uint16_t height, Task then) {
    auto request = About<containerd::ResizePtyRequest>();
    request.set_width(width);
    request.set_height(height);
    Ask("ResizePty", request,
        [self = shared_from_this(), then = std::move(then)](const Answer&) mutable {
          if (!self->left_) then();
        });
  }

  // Closing the pipe is not enough, as containerd holds it open too, for a client that might
  // return.
  void EndInput() {
    if (!options_.with_input) return;
    options_.with_input = false;
    pipes_.EndInput();
    auto request = About<containerd::CloseIORequest>();
    request.set_close_stdin(true);
    Ask("CloseIO", request, [](const Answer&) {});
  }

 private:
  using Answer = absl::StatusOr<std::string>;

  // Returns a request that names this command.
  template <typename Request = containerd::ProcessRequest>
  Request About() const {
    Request request;
    request.set_container_id(options_.container_id);
    request.set_exec_id(id_);
    return request;
  }

  void Ask(absl::string_view method, const Message& request, Reply<std::string> reply) {
    api_.Call(absl::StrCat("tasks.v1.Tasks/", method), request, std::move(reply));
  }

  // Returns a reply that keeps this object alive, and takes the next step.
  Reply<std::string> Then(void (CommandRun::*step)(const Answer&)) {
    return [self = shared_from_this(), step](const Answer& answer) { (*self.*step)(answer); };
  }

  void Fail(const absl::Status& why) {
    if (left_) return;
    on_open_(
        absl::InternalError(absl::StrCat("error executing command in container: ", why.message())));
  }

  void Create(const Answer& found) {
    if (left_ || !found.ok()) {
      Fail(found.status());
      return;
    }
    containerd::GetContainerResponse response;
    response.ParseFromString(*found);
    const absl::StatusOr<std::string> spec =
        CommandSpec(response.container().spec().json(), command_, options_.tty);
    if (!spec.ok()) {
      Fail(spec.status());
      return;
    }
    // The pipes go beside containerd's socket, which is a place that containerd is sure to see.
    const absl::Status made = pipes_.Make(std::filesystem::path(api_.socket()).parent_path(),
                                          options_.with_input, options_.tty);
    if (!made.ok()) {
      Fail(made);
      return;
    }
    id_ = pipes_.name();

    auto request = About<containerd::ExecProcessRequest>();
    request.set_stdin_path(pipes_.path(CommandPipes::Stream::kInput));
    request.set_stdout_path(pipes_.path(CommandPipes::Stream::kOutput));
    request.set_stderr_path(pipes_.path(CommandPipes::Stream::kError));
    request.set_terminal(options_.tty);
    request.mutable_spec()->set_type_url(kProcessSpecType);
    request.mutable_spec()->set_json(*spec);
    Ask("Exec", request, Then(&CommandRun::Start));
  }

  void Start(const Answer& created) {
    if (!created.ok()) {
      Fail(created.status());
      return;
    }
    if (left_) {
      Delete();
      return;
    }
    Ask("Start", About(), Then(&CommandRun::Wait));
  }

  void Wait(const Answer& started) {
    if (!started.ok()) {
      Delete();
      Fail(started.status());
      return;
    }
    api_.Call("tasks.v1.Tasks/Wait", About(), Then(&CommandRun::OnExit), kLongestCommand);
    pipes_.Connect([this](const absl::Status& status) {
      connected_ = true;
      if (left_) {
        ContinueWithoutUser();
        return;
      }
      if (status.ok()) {
        on_open_(status);
      } else {
        Fail(status);
      }
    });
  }

  void ContinueWithoutUser() {
    EndInput();
    DiscardOutput(kMaxUnreadBytes);
  }

  // Reads and drops the output, and kills the command once that exceeds `allowance` bytes.
  // containerd never breaks a pipe, so a command with no reader would block on it for good.
  void DiscardOutput(int64_t allowance) {
    pipes_.Read([this, allowance](const std::optional<v1::ExecResponse>& unread) {
      if (!unread) return;
      const int64_t rest =
          allowance - std::ssize(unread->output()) - std::ssize(unread->error_output());
      if (allowance >= 0 && rest < 0) {
        auto request = About<containerd::KillRequest>();
        request.set_signal(SIGKILL);
        Ask("Kill", request, [](const Answer&) {});
      }
      DiscardOutput(rest);
    });
  }

  void OnExit(const Answer& answer) {
    exit_ = answer;
    if (left_) {
      Delete();
    } else {
      ReportExit();
    }
  }

  // Reports the exit code once the output has ended too. So output that a child process writes
  // after the exit still comes first, as in Kubernetes.
  void ReportExit() {
    if (!output_ended_ || !exit_) return;
    if (!exit_->ok()) {
      on_read_(exit_->status());
      return;
    }
    containerd::WaitResponse response;
    if (!response.ParseFromString(**exit_)) {
      on_read_(absl::InternalError("the command's exit status cannot be read"));
      return;
    }
    v1::ExecResponse reply;
    reply.set_exit_code(static_cast<int>(response.exit_status()));
    on_read_(std::move(reply));
  }

  void Delete() {
    Ask("DeleteProcess", About(), [keeps_reading = shared_from_this()](const Answer&) {});
  }

  ContainerdApi& api_;
  ContainerProcess::Options options_;
  const std::vector<std::string> command_;
  ContainerProcess::OnOpen on_open_;
  Reply<v1::ExecResponse> on_read_;
  CommandPipes pipes_;
  std::string id_;          // containerd's id for the command.
  bool connected_ = false;  // Whether CommandPipes::Connect() has called back.
  bool left_ = false;       // Whether Leave() has been called.
  bool output_ended_ = false;
  std::optional<Answer> exit_;  // containerd's answer to Wait.
};

class StartedCommand final : public ContainerProcess {
 public:
  explicit StartedCommand(std::shared_ptr<CommandRun> run) : run_(std::move(run)) { run_->Begin(); }
  ~StartedCommand() override { run_->Leave(); }

  void Read(Reply<v1::ExecResponse> on_read) override { run_->Read(std::move(on_read)); }
  void Write(std::string input, Task then) override {
    run_->Write(std::move(input), std::move(then));
  }
  void Resize(uint16_t width, uint16_t height, Task then) override {
    run_->Resize(width, height, std::move(then));
  }
  void EndInput() override { run_->EndInput(); }

 private:
  const std::shared_ptr<CommandRun> run_;
};

}  // namespace

std::unique_ptr<ContainerProcess> RunCommand(const CallContext& context,
                                             ContainerProcess::Options options,
                                             std::vector<std::string> command,
                                             ContainerProcess::OnOpen on_open) {
  return std::make_unique<StartedCommand>(std::make_shared<CommandRun>(
      context, std::move(options), std::move(command), std::move(on_open)));
}

}  // namespace pinnace::kubelet_agent
