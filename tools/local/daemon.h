#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

namespace pinnace::local {

inline constexpr char kLocksFolder[] = "locks";
inline constexpr char kLogsFolder[] = "logs";
inline constexpr char kLifelineFolder[] = ".lifeline";  // In the folder of the locks.
inline constexpr char kAnchorFile[] = "anchor";         // In the lifeline folder.

// A named background process of the cluster in a folder, whether or not it is running.
//
//   Daemon scheduler(folder, "scheduler");
//   if (!scheduler.Pid()) scheduler.Start({"/usr/bin/pinnace-scheduler", "--server", address});
//
// The process holds a POSIX lock on locks/NAME for as long as it lives, and the kernel says who
// holds a lock. So a zombie is not running, and a reused pid is never mistaken for it. NAME.pid is
// written for other tools, and never read.
//
// Without its lock file nothing could find the process again, so the process dies with the folder:
// the kernel sends it SIGKILL when locks/.lifeline/anchor is deleted. This costs nothing meanwhile,
// and also ends a process that is paused, stuck, or not one of Pinnace's own programs.
class Daemon {
 public:
  Daemon(std::filesystem::path folder, std::string name)
      : folder_(std::move(folder)), name_(std::move(name)) {}

  // Returns each daemon that has a lock file in the folder, sorted by name.
  static std::vector<Daemon> AllIn(const std::filesystem::path& folder);

  const std::string& name() const { return name_; }
  std::filesystem::path log() const { return folder_ / kLogsFolder / (name_ + ".log"); }

  // Returns the pid, or nothing if the process is not running. A process that has been killed is
  // first given time to end. The pid is 0 if the process runs in another container.
  std::optional<pid_t> Pid() const;

  // Runs the command in a session of its own, with its output appended to the log. The process is
  // not the caller's child, and shares none of the caller's files.
  absl::Status Start(const std::vector<std::string>& command) const;

  // Sends each daemon the signal, and waits for all to end. One that has not ended after a few
  // seconds gets SIGKILL.
  static absl::Status Stop(const std::vector<Daemon>& daemons, int signal);

  // Freezes the process with SIGSTOP, or resumes it with SIGCONT.
  void SetPaused(bool paused) const;
  bool IsPaused() const;

  // Returns an error that says "NAME `what`" and shows the end of the log.
  absl::Status ErrorWithLog(absl::string_view what) const;

 private:
  std::filesystem::path lock() const { return folder_ / kLocksFolder / name_; }
  std::filesystem::path pid_file() const { return folder_ / (name_ + ".pid"); }
  std::optional<pid_t> LockHolder() const;
  void Signal(int signal) const;
  // Returns whether the process has ended by the deadline.
  bool AwaitEnd(absl::Time deadline) const;

  std::filesystem::path folder_;
  std::string name_;
};

}  // namespace pinnace::local
