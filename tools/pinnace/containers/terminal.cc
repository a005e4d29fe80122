#include "tools/pinnace/containers/terminal.h"

#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace pinnace::cli {
namespace {

// Blocks the signals that Terminal handles, and returns a signalfd for them.
int BlockTerminalSignals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : {SIGWINCH, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    sigaddset(&set, signal);
  }
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return signalfd(-1, &set, SFD_CLOEXEC);
}

}  // namespace

Terminal::Terminal() : signals_(BlockTerminalSignals()) {}

Terminal::~Terminal() {
  if (saved_) tcsetattr(STDIN_FILENO, TCSADRAIN, &*saved_);
  close(signals_);
}

void Terminal::MakeRaw() {
  termios settings{};
  if (tcgetattr(STDIN_FILENO, &settings) != 0) return;
  saved_ = settings;
  cfmakeraw(&settings);
  tcsetattr(STDIN_FILENO, TCSADRAIN, &settings);
}

v1::TerminalSize Terminal::Size() {
  winsize window{};
  ioctl(STDIN_FILENO, TIOCGWINSZ, &window);
  v1::TerminalSize size;
  size.set_width(window.ws_col);
  size.set_height(window.ws_row);
  return size;
}

std::optional<int> Terminal::EndingSignal(const std::string& records) {
  signalfd_siginfo signal{};
  for (size_t offset = 0; offset + sizeof signal <= records.size(); offset += sizeof signal) {
    std::memcpy(&signal, &records[offset], sizeof signal);
    if (signal.ssi_signo != SIGWINCH) return static_cast<int>(signal.ssi_signo);
  }
  return std::nullopt;
}

}  // namespace pinnace::cli
