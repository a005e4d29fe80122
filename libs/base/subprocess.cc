#include "libs/base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

namespace pinnace {

struct Subprocess::State {
  using Pipe = boost::asio::posix::stream_descriptor;

  // Returns errno.
  int Spawn(std::vector<std::string> command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    std::vector<Pipe> its_ends;
    int error = 0;
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      std::array<int, 2> ends{};
      if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        error = errno;
        break;
      }
      if (stream == STDIN_FILENO) std::swap(ends[0], ends[1]);
      pipes[stream].assign(ends[0]);
      its_ends.emplace_back(pipes[stream].get_executor(), ends[1]);
      posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    }
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    if (error == 0) error = posix_spawnp(&pid, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
  }

  // A program closes both of its outputs by exiting, so the wait is brief.
  void OnOutputClosed() {
    if (--open_outputs > 0 || !on_exit) return;
    int status = 0;
    waitpid(std::exchange(pid, 0), &status, 0);
    if (status == 0) return std::exchange(on_exit, nullptr)(std::move(texts[STDOUT_FILENO]));
    std::exchange(on_exit, nullptr)(absl::UnknownError(
        absl::StrCat(name, " failed: ", absl::StripAsciiWhitespace(texts[STDERR_FILENO]))));
  }

  std::string name;
  OnExit on_exit;
  // Both by the number of the program's stream.
  std::array<Pipe, 3> pipes;
  std::array<std::string, 3> texts;
  pid_t pid = 0;
  int open_outputs = 2;
};

Subprocess::Subprocess(EventLoop& loop, const std::vector<std::string>& command, OnExit on_exit)
    : state_(new State{command[0],
                       std::move(on_exit),
                       {State::Pipe(loop.io()), State::Pipe(loop.io()), State::Pipe(loop.io())}}) {
  if (const int error = state_->Spawn(command); error != 0) {
    state_->pid = 0;
    loop.Post([state = state_, error] {
      if (!state->on_exit) return;
      std::exchange(state->on_exit,
                    nullptr)(absl::ErrnoToStatus(error, "cannot run " + state->name));
    });
    return;
  }
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    boost::asio::async_read(state_->pipes[stream],
                            boost::asio::dynamic_buffer(state_->texts[stream]),
                            [state = state_](auto, size_t) { state->OnOutputClosed(); });
  }
}

Subprocess::~Subprocess() {
  state_->on_exit = nullptr;
  boost::system::error_code ignored;
  for (State::Pipe& pipe : state_->pipes) pipe.close(ignored);
  if (state_->pid == 0) return;
  kill(state_->pid, SIGKILL);
  waitpid(state_->pid, nullptr, 0);
}

void Subprocess::Write(std::string bytes, Task on_written) {
  state_->texts[STDIN_FILENO] = std::move(bytes);
  boost::asio::async_write(state_->pipes[STDIN_FILENO],
                           boost::asio::buffer(state_->texts[STDIN_FILENO]),
                           [state = state_, on_written = std::move(on_written)](
                               const boost::system::error_code& error, size_t) mutable {
                             if (!error && state->on_exit) on_written();
                           });
}

void Subprocess::EndWriting() {
  boost::system::error_code ignored;
  state_->pipes[STDIN_FILENO].close(ignored);
}

Handle RunProgram(EventLoop& loop, const std::vector<std::string>& command, std::string input,
                  Subprocess::OnExit on_exit) {
  auto program = std::make_unique<Subprocess>(loop, command, std::move(on_exit));
  program->Write(std::move(input), [program = program.get()] { program->EndWriting(); });
  return Handle([program = std::move(program)]() mutable { program.reset(); });
}

}  // namespace pinnace
