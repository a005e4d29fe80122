#pragma once

#include <termios.h>

#include <optional>
#include <string>
#include <thread>

#include <absl/functional/any_invocable.h>

#include "libs/base/event_loop.h"
#include "pinnace/v1/agent.pb.h"

// The user's end of `pinnace exec`.
namespace pinnace::cli {

// Reads a file descriptor on a thread of its own. Making it non-blocking instead would do so for
// the shell that shares it too, and would not work for a file.
class BackgroundReader {
 public:
  BackgroundReader(int descriptor, Executor& executor);
  ~BackgroundReader();

  // Gives the next bytes on the executor, and none at the end. One read at a time.
  void Read(absl::AnyInvocable<void(std::string)> on_read);

 private:
  const int descriptor_;
  const int stop_;
  Executor& executor_;
  EventLoop worker_;
  std::thread thread_;
};

// The terminal of the standard input. It holds back SIGWINCH and the signals that would end the
// process with the terminal still raw, so make it before any thread is started.
class Terminal {
 public:
  Terminal();
  // Puts the terminal's settings back.
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  // Passes every key on as it is typed, Ctrl-C included.
  void MakeRaw();
  static v1::TerminalSize Size();

  // Reading this gives the signals that were held back.
  int signals() const { return signals_; }
  // The first signal among those read that asks the process to end.
  static std::optional<int> EndingSignal(const std::string& read);

 private:
  int signals_;
  std::optional<termios> saved_;
};

}  // namespace pinnace::cli
