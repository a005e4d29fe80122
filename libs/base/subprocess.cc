#include "libs/base/subprocess.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include "libs/base/spawn.h"

namespace pinnace {

// Pending reads and writes share the state, so it may outlive the Subprocess.
struct Subprocess::State {
  using Pipe = boost::asio::posix::stream_descriptor;

  // This process's end of one of the program's standard streams.
  struct Stream {
    explicit Stream(EventLoop& loop) : pipe(loop.io()) {}

    Pipe pipe;
    std::string bytes;  // The input that is being written, or all the output so far.
  };

  State(EventLoop& loop, std::string program, OnExit callback)
      : name(std::move(program)),
        on_exit(std::move(callback)),
        input(loop),
        output(loop),
        errors(loop) {}

  // Starts the program with a pipe for each stream. Returns 0, or else an errno.
  int Start(const std::vector<std::string>& command) {
    std::vector<Pipe> child_ends;  // This process closes its copies when it returns.
    for (Stream* stream : {&input, &output, &errors}) {
      std::array<int, 2> ends{};
      if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
      const auto [read_end, write_end] = ends;
      const bool child_reads = stream == &input;
      stream->pipe.assign(child_reads ? write_end : read_end);
      child_ends.emplace_back(stream->pipe.get_executor(), child_reads ? read_end : write_end);
    }
    const SpawnResult spawned =
        Spawn(command, {.input = child_ends[STDIN_FILENO].native_handle(),
                        .output = child_ends[STDOUT_FILENO].native_handle(),
                        .errors = child_ends[STDERR_FILENO].native_handle()});
    pid = spawned.child;
    return spawned.error;
  }

  void OnOutputClosed() {
    --open_outputs;
    if (open_outputs > 0 || !on_exit) return;
    // A program closes both of its outputs by exiting, so the wait is brief.
    const bool succeeded = WaitForChild(pid);
    pid = 0;
    if (succeeded) {
      Finish(std::move(output.bytes));
    } else {
      Finish(absl::UnknownError(
          absl::StrCat(name, " failed: ", absl::StripAsciiWhitespace(errors.bytes))));
    }
  }

  void Finish(absl::StatusOr<std::string> result) {
    OnExit callback = std::exchange(on_exit, nullptr);
    if (callback) callback(std::move(result));
  }

  const std::string name;
  OnExit on_exit;  // Null once it has run, or the Subprocess has been destroyed.
  Stream input;
  Stream output;
  Stream errors;
  pid_t pid = 0;  // 0 unless there is a child that has not been waited for.
  int open_outputs = 2;
};

Subprocess::Subprocess(EventLoop& loop, const std::vector<std::string>& command, OnExit on_exit)
    : state_(std::make_shared<State>(loop, command[0], std::move(on_exit))) {
  if (const int error = state_->Start(command); error != 0) {
    loop.Post([state = state_, error] {
      state->Finish(absl::ErrnoToStatus(error, "cannot run " + state->name));
    });
    return;
  }
  for (State::Stream* stream : {&state_->output, &state_->errors}) {
    boost::asio::async_read(stream->pipe, boost::asio::dynamic_buffer(stream->bytes),
                            [state = state_](auto, size_t) { state->OnOutputClosed(); });
  }
}

Subprocess::~Subprocess() {
  state_->on_exit = nullptr;
  // The kill comes before the pipes close. Otherwise the program could see the end of its input,
  // and act on it.
  if (state_->pid != 0) KillChild(state_->pid);
  boost::system::error_code ignored;
  for (State::Stream* stream : {&state_->input, &state_->output, &state_->errors}) {
    stream->pipe.close(ignored);
  }
}

void Subprocess::Write(std::string bytes, Task on_written) {
  State::Stream& input = state_->input;
  input.bytes = std::move(bytes);
  auto on_done = [state = state_, on_written = std::move(on_written)](
                     const boost::system::error_code& error, size_t) mutable {
    if (!error && state->on_exit) on_written();
  };
  boost::asio::async_write(input.pipe, boost::asio::buffer(input.bytes), std::move(on_done));
}

void Subprocess::EndWriting() {
  boost::system::error_code ignored;
  state_->input.pipe.close(ignored);
}

Handle RunProgram(EventLoop& loop, const std::vector<std::string>& command, std::string input,
                  Subprocess::OnExit on_exit) {
  auto program = std::make_unique<Subprocess>(loop, command, std::move(on_exit));
  program->Write(std::move(input), [program = program.get()] { program->EndWriting(); });
  return Handle([program = std::move(program)]() mutable { program.reset(); });
}

}  // namespace pinnace
