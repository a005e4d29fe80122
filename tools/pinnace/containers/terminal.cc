#include "tools/pinnace/containers/terminal.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

namespace pinnace::cli {
namespace {

constexpr size_t kReadBytes = 64 << 10;

int HoldBackSignals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : {SIGWINCH, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    sigaddset(&set, signal);
  }
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return signalfd(-1, &set, SFD_CLOEXEC);
}

}  // namespace

BackgroundReader::BackgroundReader(int descriptor, Executor& executor)
    : descriptor_(descriptor),
      stop_(eventfd(0, EFD_CLOEXEC)),
      executor_(executor),
      thread_([this] { worker_.Run(); }) {}

BackgroundReader::~BackgroundReader() {
  eventfd_write(stop_, 1);
  worker_.Stop();
  thread_.join();
  close(stop_);
}

void BackgroundReader::Read(absl::AnyInvocable<void(std::string)> on_read) {
  worker_.Post([this, on_read = std::move(on_read)]() mutable {
    std::array<pollfd, 2> waits = {{{stop_, POLLIN}, {descriptor_, POLLIN}}};
    std::string bytes(kReadBytes, '\0');
    ssize_t count = -1;
    do {
      if (poll(waits.data(), waits.size(), -1) < 0) continue;
      if (waits[0].revents != 0) return;
      count = read(descriptor_, bytes.data(), bytes.size());
    } while (count < 0 && (errno == EINTR || errno == EAGAIN));
    bytes.resize(std::max<ssize_t>(count, 0));
    executor_.Post([bytes = std::move(bytes), on_read = std::move(on_read)]() mutable {
      on_read(std::move(bytes));
    });
  });
}

Terminal::Terminal() : signals_(HoldBackSignals()) {}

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

std::optional<int> Terminal::EndingSignal(const std::string& read) {
  signalfd_siginfo signal{};
  for (size_t at = 0; at + sizeof signal <= read.size(); at += sizeof signal) {
    std::memcpy(&signal, &read[at], sizeof signal);
    if (signal.ssi_signo != SIGWINCH) return static_cast<int>(signal.ssi_signo);
  }
  return std::nullopt;
}

}  // namespace pinnace::cli
