#include "libs/base/open_files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include <absl/strings/str_cat.h>

namespace pinnace {
namespace {

constexpr size_t kMaxConnectionsPerListener = 10'000;

std::atomic<size_t> files_per_connection = 1;

rlimit OpenFileLimit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return files;
}

}  // namespace

void RaiseOpenFileLimit() {
  rlimit files = OpenFileLimit();
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void SetFilesPerConnection(size_t files) { files_per_connection = files; }

size_t ConnectionsPerListener() {
  const size_t three_eighths = OpenFileLimit().rlim_cur / 8 * 3;
  return std::clamp<size_t>(three_eighths / files_per_connection, 1, kMaxConnectionsPerListener);
}

absl::Status CheckOpenFiles() {
  if (const int file = open("/", O_PATH | O_CLOEXEC); file >= 0) {
    close(file);
    return absl::OkStatus();
  }
  if (errno != EMFILE) return absl::ErrnoToStatus(errno, "it cannot open a file");
  return absl::ResourceExhaustedError(
      absl::StrCat("it has used all of its ", OpenFileLimit().rlim_cur,
                   " open files, and cannot accept a connection; raise its limit (`ulimit -n`)"));
}

}  // namespace pinnace
