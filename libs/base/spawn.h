#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

// The one way to start another program. No shell is involved, and the program gets the caller's
// environment.
//
//   const SpawnResult docker = Spawn({"docker", "save", "web"}, {.output = write_end});
//   if (docker.error != 0) return absl::ErrnoToStatus(docker.error, "cannot run docker");
//
// To talk to a program beside an event loop, use Subprocess.
namespace pinnace {

// Makes the program a daemon. It runs in a session of its own, in the root folder, with no signal
// blocked. It is not the caller's child, shares none of the caller's files, and has no input.
struct DaemonOptions {
  // The standard output and standard error are appended to this file.
  std::string log_file;
  // The program holds a POSIX write lock on this file for as long as it lives. It does not start if
  // another process has the lock.
  std::string lock_file;
  // The kernel kills the program when any file in this file's folder is deleted. The program does
  // not start if this file is missing.
  std::string anchor_file;
};

struct SpawnOptions {
  // The descriptors that become a child's standard streams. A stream that is not given is the
  // caller's own.
  std::optional<int> input;
  std::optional<int> output;
  std::optional<int> errors;

  // If `daemon` is set, `input`, `output` and `errors` are not used, and the PATH is not searched.
  std::optional<DaemonOptions> daemon;
};

struct SpawnResult {
  // The child, for which the caller must wait. It is 0 after an error, and for a daemon.
  pid_t child = 0;
  // The errno that kept the program from running, or 0.
  int error = 0;
};

// Starts the program `command[0]`, and returns once it runs or has failed to.
SpawnResult Spawn(std::vector<std::string> command, const SpawnOptions& options);

// Waits for a child to end, and returns whether it exited with status 0.
bool WaitForChild(pid_t child);

// Kills a child, and waits for it to end.
void KillChild(pid_t child);

}  // namespace pinnace
