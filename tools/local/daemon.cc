#include "tools/local/daemon.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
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
#include "libs/base/text.h"

namespace pinnace::local {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kTimeToEnd = absl::Seconds(5);
constexpr size_t kLogLinesShown = 8;

struct flock WholeFile() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

// A process with much memory keeps its files for a while after SIGKILL.
bool HasBeenKilled(pid_t pid) {
  const std::string status = ReadFile(absl::StrCat("/proc/", pid, "/status")).value_or("");
  for (absl::string_view line : absl::StrSplit(status, '\n')) {
    uint64_t pending = 0;
    if (absl::ConsumePrefix(&line, "ShdPnd:") && absl::SimpleHexAtoi(line, &pending)) {
      return (pending >> (SIGKILL - 1) & 1) != 0;
    }
  }
  return false;
}

struct Launch {
  std::vector<char*> argv;
  std::string log;
  std::string lock;
  std::string lifeline;
};

// Has the kernel kill this process when a file in the folder is deleted. The open folder, and with
// it the request, outlives an exec. False if the anchor has gone already.
bool TieToLifeline(const char* folder) {
  const int lifeline = open(folder, O_RDONLY | O_DIRECTORY);
  if (lifeline < 0) return false;
  // A kernel without directory notifications refuses this, and the process runs all the same.
  if (fcntl(lifeline, F_SETSIG, SIGKILL) == 0) fcntl(lifeline, F_NOTIFY, DN_DELETE);
  return faccessat(lifeline, kAnchorFile, F_OK, 0) == 0;
}

[[noreturn]] void ExitWithErrno(int report) {
  const int error = errno;
  _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
}

// Runs between fork and exec in a process that had threads, so it may only make system calls.
[[noreturn]] void BecomeDaemon(const Launch& launch, int report) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGTERM, SIG_DFL);

  constexpr int kReport = 3;
  if (dup2(report, kReport) < 0 || fcntl(kReport, F_SETFD, FD_CLOEXEC) < 0) ExitWithErrno(report);
  if (dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0) ExitWithErrno(kReport);
  const int log = open(launch.log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0644);
  if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0) {
    ExitWithErrno(kReport);
  }
  closefrom(kReport + 1);

  if (!TieToLifeline(launch.lifeline.c_str())) ExitWithErrno(kReport);

  struct flock whole = WholeFile();
  const int lock = open(launch.lock.c_str(), O_RDWR | O_CREAT, 0644);
  if (lock >= 0 && fcntl(lock, F_SETLK, &whole) == 0 && chdir("/") == 0) {
    execv(launch.argv[0], launch.argv.data());
  }
  ExitWithErrno(kReport);
}

// Returns 0 once the program runs, or else an errno.
int Spawn(const Launch& launch) {
  int report[2];
  if (pipe2(report, O_CLOEXEC) < 0) return errno;
  const pid_t child = _Fork();
  if (child == 0) {
    setsid();
    const pid_t grandchild = _Fork();
    if (grandchild == 0) BecomeDaemon(launch, report[1]);
    if (grandchild < 0) ExitWithErrno(report[1]);
    _exit(0);
  }
  int error = child < 0 ? errno : 0;
  close(report[1]);
  if (child > 0) {
    // A successful exec closes the pipe with nothing written.
    if (TEMP_FAILURE_RETRY(read(report[0], &error, sizeof error)) < 0) error = errno;
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  }
  close(report[0]);
  return error;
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
  struct flock holder = WholeFile();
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
  std::error_code ignored;  // Opening the files in them reports it.
  const fs::path lifeline = folder_ / kLocksFolder / kLifelineFolder;
  fs::create_directories(lifeline, ignored);
  fs::create_directories(folder_ / kLogsFolder, ignored);
  // The anchor is never replaced, since that would count as its deletion.
  std::ofstream(lifeline / kAnchorFile, std::ios::app).close();

  Launch launch{.log = log(), .lock = lock(), .lifeline = lifeline};
  for (const std::string& word : command) launch.argv.push_back(const_cast<char*>(word.c_str()));
  launch.argv.push_back(nullptr);
  if (const int error = Spawn(launch); error != 0) {
    return absl::ErrnoToStatus(error, absl::StrCat("cannot start ", command.front()));
  }
  const std::optional<pid_t> pid = LockHolder();
  if (!pid) return Failure("ended as it started");
  return WriteFile(pid_file(), absl::StrCat(*pid, "\n"), 0644, Durability::kRemadeAtStart);
}

void Daemon::Signal(int signal) const {
  const pid_t pid = LockHolder().value_or(0);
  if (pid <= 0) return;
  kill(pid, signal);
  kill(pid, SIGCONT);  // A paused process could not act on it.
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
  if (const pid_t pid = LockHolder().value_or(0); pid > 0) kill(pid, paused ? SIGSTOP : SIGCONT);
}

bool Daemon::IsPaused() const {
  const pid_t pid = LockHolder().value_or(0);
  const std::string status = ReadFile(absl::StrCat("/proc/", pid, "/status")).value_or("");
  return absl::StrContains(status, "\nState:\tT");
}

absl::Status Daemon::Failure(absl::string_view what) const {
  const std::string text = ReadFile(log()).value_or("");
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n', absl::SkipEmpty());
  std::string message = absl::StrCat(name_, " ", what);
  if (!lines.empty()) absl::StrAppend(&message, ". The end of ", log().string(), ":");
  for (size_t i = lines.size() - std::min(lines.size(), kLogLinesShown); i < lines.size(); ++i) {
    absl::StrAppend(&message, "\n  ", Printable(lines[i]));
  }
  return absl::InternalError(message);
}

}  // namespace pinnace::local
