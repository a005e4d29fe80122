#include "libs/base/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>

namespace pinnace {
namespace {

// posix_spawn() does not copy the caller's memory, so it is cheap even in a large process.
SpawnResult SpawnChild(char* const* argv, const SpawnOptions& options) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (options.input) posix_spawn_file_actions_adddup2(&actions, *options.input, STDIN_FILENO);
  if (options.output) posix_spawn_file_actions_adddup2(&actions, *options.output, STDOUT_FILENO);
  if (options.errors) posix_spawn_file_actions_adddup2(&actions, *options.errors, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {.error = error};
  return {.child = child};
}

// All that a daemon needs between fork and exec, when it may no longer allocate memory.
struct DaemonLaunch {
  char* const* argv;
  const DaemonOptions& options;
  std::string anchor_folder;
  std::string anchor_name;
};

// Ends a process that _Fork() made. TSan's _exit() would wait for a lock that a thread of the
// parent may have held.
[[noreturn]] void ExitAfterFork(int code) {
  syscall(SYS_exit_group, code);
  __builtin_unreachable();
}

// Sends errno to the caller of Spawn() through the pipe `report`, and ends this process.
[[noreturn]] void ExitWithErrno(int report) {
  constexpr int kCannotReport = 126;
  constexpr int kCannotRun = 127;
  const int error = errno;
  const bool reported = write(report, &error, sizeof error) >= 0;
  ExitAfterFork(reported ? kCannotRun : kCannotReport);
}

void ResetSignalsForDaemon() {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGTERM, SIG_DFL);
}

// Takes the standard input from /dev/null, and appends both outputs to the log. Returns false, with
// errno set, on failure.
bool RedirectStreamsToLog(const char* log_file) {
  const int nothing = open("/dev/null", O_RDONLY);
  if (dup2(nothing, STDIN_FILENO) < 0) return false;
  const int log = open(log_file, O_WRONLY | O_CREAT | O_APPEND, 0644);
  if (log < 0) return false;
  if (dup2(log, STDOUT_FILENO) < 0) return false;
  return dup2(log, STDERR_FILENO) >= 0;
}

// Asks the kernel to kill this process when a file in the anchor's folder is deleted. The open
// folder, and with it the request, outlives an exec. Returns false if the anchor has gone already.
bool TieToAnchor(const DaemonLaunch& launch) {
  const int folder = open(launch.anchor_folder.c_str(), O_RDONLY | O_DIRECTORY);
  if (folder < 0) return false;
  // A kernel without directory notifications refuses this, and the process runs all the same.
  if (fcntl(folder, F_SETSIG, SIGKILL) == 0) fcntl(folder, F_NOTIFY, DN_DELETE);
  return faccessat(folder, launch.anchor_name.c_str(), F_OK, 0) == 0;
}

// Locks the file for the life of this process. Returns false, with errno set, on failure.
bool HoldLockForLife(const char* lock_file) {
  const int lock = open(lock_file, O_RDWR | O_CREAT, 0644);
  if (lock < 0) return false;
  struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(lock, F_SETLK, &whole_file) == 0;
}

// Runs between fork and exec in a process that had threads, so it may only make system calls.
[[noreturn]] void BecomeDaemon(const DaemonLaunch& launch, int report) {
  ResetSignalsForDaemon();

  // The pipe moves next to the standard streams, so that all descriptors after it can be closed.
  constexpr int kReport = STDERR_FILENO + 1;
  if (dup2(report, kReport) < 0) ExitWithErrno(report);
  if (fcntl(kReport, F_SETFD, FD_CLOEXEC) < 0) ExitWithErrno(report);
  if (!RedirectStreamsToLog(launch.options.log_file.c_str())) ExitWithErrno(kReport);
  closefrom(kReport + 1);

  if (!TieToAnchor(launch)) ExitWithErrno(kReport);
  if (!HoldLockForLife(launch.options.lock_file.c_str())) ExitWithErrno(kReport);
  if (chdir("/") != 0) ExitWithErrno(kReport);
  execv(launch.argv[0], launch.argv);
  ExitWithErrno(kReport);
}

// Forks twice, so that the daemon is not the caller's child. posix_spawn() cannot do this, nor take
// a lock in the new process.
SpawnResult SpawnDaemon(char* const* argv, const DaemonOptions& options) {
  const std::filesystem::path anchor = options.anchor_file;
  const DaemonLaunch launch{argv, options, anchor.parent_path(), anchor.filename()};
  std::array<int, 2> report{};
  if (pipe2(report.data(), O_CLOEXEC) < 0) return {.error = errno};
  const auto [read_end, write_end] = report;

  const pid_t child = _Fork();
  if (child == 0) {
    setsid();
    const pid_t grandchild = _Fork();
    if (grandchild == 0) BecomeDaemon(launch, write_end);
    if (grandchild < 0) ExitWithErrno(write_end);
    ExitAfterFork(0);
  }
  int error = child < 0 ? errno : 0;
  close(write_end);
  if (child > 0) {
    // A successful exec closes the pipe with nothing written.
    if (TEMP_FAILURE_RETRY(read(read_end, &error, sizeof error)) < 0) error = errno;
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  }
  close(read_end);
  return {.error = error};
}

}  // namespace

SpawnResult Spawn(std::vector<std::string> command, const SpawnOptions& options) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  if (options.daemon) return SpawnDaemon(argv.data(), *options.daemon);
  return SpawnChild(argv.data(), options);
}

bool WaitForChild(pid_t child) {
  int wait_status = 0;
  waitpid(child, &wait_status, 0);
  return wait_status == 0;
}

void KillChild(pid_t child) {
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace pinnace
