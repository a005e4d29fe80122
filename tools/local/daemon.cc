#include "tools/local/daemon.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <system_error>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include "libs/base/files.h"
#include "libs/base/spawn.h"
#include "libs/base/text.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kTimeToEnd = absl::Seconds(5);
constexpr size_t kLogLinesShown = 8;

// Returns the text of /proc/PID/status, which is empty if there is no such process.
std::string ReadProcStatus(pid_t pid) {
  return ReadFile(absl::StrCat("/proc/", pid, "/status")).value_or("");
}

// Returns whether SIGKILL is pending. A killed process with much memory keeps its lock for a while.
bool HasBeenKilled(pid_t pid) {
  constexpr uint64_t kSigkillBit = uint64_t{1} << (SIGKILL - 1);
  const std::string status = ReadProcStatus(pid);
  for (absl::string_view line : absl::StrSplit(status, '\n')) {
    if (!absl::ConsumePrefix(&line, "ShdPnd:")) continue;
    uint64_t pending_signals = 0;
    if (absl::SimpleHexAtoi(line, &pending_signals)) return (pending_signals & kSigkillBit) != 0;
  }
  return false;
}

}  // namespace

std::vector<Daemon> Daemon::AllIn(const fs::path& folder) {
  std::vector<Daemon> daemons;
  std::error_code ignored;
  for (const fs::directory_entry& lock : fs::directory_iterator(folder / kLocksFolder, ignored)) {
    const fs::path name = lock.path().filename();
    if (name != kLifelineFolder) daemons.emplace_back(folder, name);
  }
  std::ranges::sort(daemons, {}, &Daemon::name);
  return daemons;
}

std::optional<pid_t> Daemon::LockHolder() const {
  const int file = open(lock().c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  struct flock holder = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool held = fcntl(file, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
  close(file);
  return held ? std::optional(holder.l_pid) : std::nullopt;
}

std::optional<pid_t> Daemon::Pid() const {
  const std::optional<pid_t> pid = LockHolder();
  if (pid && HasBeenKilled(*pid)) AwaitEnd(absl::Now() + kTimeToEnd);
  return LockHolder();
}

bool Daemon::AwaitEnd(absl::Time deadline) const {
  while (LockHolder()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(1));
  }
  return true;
}

absl::Status Daemon::Start(const std::vector<std::string>& command) const {
  std::error_code ignored;  // Spawn() reports a folder that could not be made.
  const fs::path lifeline = folder_ / kLocksFolder / kLifelineFolder;
  fs::create_directories(lifeline, ignored);
  fs::create_directories(folder_ / kLogsFolder, ignored);
  // The anchor is never replaced, since that would count as its deletion.
  std::ofstream(lifeline / kAnchorFile, std::ios::app).close();

  const DaemonOptions daemon = {
      .log_file = log(), .lock_file = lock(), .anchor_file = lifeline / kAnchorFile};
  if (const int error = Spawn(command, {.daemon = daemon}).error; error != 0) {
    return absl::ErrnoToStatus(error, absl::StrCat("cannot start ", command.front()));
  }
  const std::optional<pid_t> pid = LockHolder();
  if (!pid) return ErrorWithLog("ended as it started");
  return WriteFile(pid_file(), absl::StrCat(*pid, "\n"), 0644, Durability::kRemadeAtStart);
}

void Daemon::Signal(int signal) const {
  const pid_t pid = LockHolder().value_or(0);
  if (pid <= 0) return;
  kill(pid, signal);
  kill(pid, SIGCONT);  // A paused process could not act on the signal.
}

absl::Status Daemon::Stop(const std::vector<Daemon>& daemons, int signal) {
  for (const Daemon& daemon : daemons) daemon.Signal(signal);
  const absl::Time deadline = absl::Now() + kTimeToEnd;
  for (const Daemon& daemon : daemons) {
    if (!daemon.AwaitEnd(deadline)) daemon.Signal(SIGKILL);
  }
  for (const Daemon& daemon : daemons) {
    if (!daemon.AwaitEnd(deadline + kTimeToEnd)) {
      return absl::PermissionDeniedError(absl::StrCat(
          "cannot stop ", daemon.name(), "; was it started by another user or in a container?"));
    }
    std::error_code ignored;
    fs::remove(daemon.pid_file(), ignored);
  }
  return absl::OkStatus();
}

void Daemon::SetPaused(bool paused) const {
  const pid_t pid = LockHolder().value_or(0);
  if (pid > 0) kill(pid, paused ? SIGSTOP : SIGCONT);
}

bool Daemon::IsPaused() const {
  const pid_t pid = LockHolder().value_or(0);
  return absl::StrContains(ReadProcStatus(pid), "\nState:\tT");
}

absl::Status Daemon::ErrorWithLog(absl::string_view what) const {
  const std::string text = ReadFile(log()).value_or("");
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n', absl::SkipEmpty());
  std::string message = absl::StrCat(name_, " ", what);
  if (!lines.empty()) absl::StrAppend(&message, ". The end of ", log().string(), ":");
  const size_t first_shown = lines.size() - std::min(lines.size(), kLogLinesShown);
  for (size_t i = first_shown; i < lines.size(); ++i) {
    absl::StrAppend(&message, "\n  ", Printable(lines[i]));
  }
  return absl::InternalError(message);
}

}  // namespace pinnace::local
