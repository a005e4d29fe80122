#pragma once

#include <termios.h>

#include <optional>
#include <string>

#include "pinnace/v1/agent.pb.h"

namespace pinnace::cli {

// The user's terminal during `pinnace exec`. The constructor blocks SIGWINCH, and the signals that
// would end the process with the terminal still raw, so call it before any thread is started.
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

  // Returns a signalfd, from which the blocked signals can be read.
  int signals() const { return signals_; }
  // Returns the first signal that asks the process to end, among `records` read from signals().
  static std::optional<int> EndingSignal(const std::string& records);

 private:
  int signals_;
  std::optional<termios> saved_;  // The settings from before MakeRaw().
};

}  // namespace pinnace::cli
