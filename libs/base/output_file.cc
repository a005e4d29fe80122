#include "libs/base/output_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <system_error>

#include <absl/cleanup/cleanup.h>
#include <absl/status/statusor.h>
#include <absl/strings/numbers.h>

namespace pinnace {
namespace {

// Where a name leads, once its links have been followed.
struct OutputTarget {
  std::optional<int> descriptor;  // Set if the target is one of the process's open files.
  std::filesystem::path path;
  std::optional<struct stat> file;  // Set if the target exists.

  bool is_plain() const { return !descriptor && (!file || S_ISREG(file->st_mode)); }
};

absl::Status OutputError(const std::string& name, int error) {
  return absl::ErrnoToStatus(error, "cannot write " + (name == "-" ? "to standard output" : name));
}

// Returns the number in /dev/fd/63 or in any other name for an entry of /proc/self/fd, and nothing
// for a path that is no such name.
std::optional<int> OwnDescriptorAt(const std::filesystem::path& path) {
  std::error_code ignored;
  int descriptor = 0;
  if (!std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", ignored) ||
      !absl::SimpleAtoi(path.filename().string(), &descriptor)) {
    return std::nullopt;
  }
  return descriptor;
}

// Whether the user passed `descriptor` to the process. Its number may instead belong to a socket of
// the process's own. All of the process's own descriptors are closed on exec, which an inherited
// one cannot have been.
bool WasInherited(int descriptor) {
  const int flags = fcntl(descriptor, F_GETFD);
  return flags >= 0 && (flags & FD_CLOEXEC) == 0;
}

absl::StatusOr<OutputTarget> FindOutputTarget(const std::string& name) {
  if (name == "-") return OutputTarget{.descriptor = STDOUT_FILENO};
  OutputTarget target{.path = name};
  // The kernel follows the links first, so it refuses a loop, or a link that it does not trust.
  if (struct stat file = {}; stat(name.c_str(), &file) == 0) {
    if (S_ISDIR(file.st_mode)) return OutputError(name, EISDIR);
    target.file = file;
  } else if (errno != ENOENT) {
    return OutputError(name, errno);
  }
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks; ++links) {
    target.descriptor = OwnDescriptorAt(target.path);
    if (target.descriptor && !WasInherited(*target.descriptor)) return OutputError(name, EBADF);
    if (target.descriptor) break;
    std::error_code not_a_link;
    const std::filesystem::path next = std::filesystem::read_symlink(target.path, not_a_link);
    if (not_a_link) break;
    target.path = target.path.parent_path() / next;
  }
  return target;
}

absl::Status WriteToDescriptor(int descriptor, absl::string_view content, const std::string& name) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written >= 0) {
      content.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {  // Another program has made the pipe that we share non-blocking.
      pollfd room = {.fd = descriptor, .events = POLLOUT};
      poll(&room, 1, /*timeout=*/-1);
    } else if (errno != EINTR) {
      return OutputError(name, errno);
    }
  }
  return absl::OkStatus();
}

// Whether a new file can take the place of the file at `path`, with no loss of its other names or
// its owner.
bool IsReplaceable(const std::filesystem::path& path, const struct stat& file) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  struct statx mount = {};
  const bool is_mounted = statx(AT_FDCWD, path.c_str(), 0, 0, &mount) == 0 &&
                          (mount.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
  return file.st_nlink == 1 && file.st_uid == geteuid() && !is_mounted &&
         access(folder.c_str(), W_OK) == 0;
}

// Overwrites a file in place. The file keeps its content until there is room for the new content,
// so a full disk destroys nothing.
absl::Status Overwrite(int descriptor, absl::string_view content, unsigned mode,
                       const std::string& name) {
  const auto size = static_cast<off_t>(content.size());
  if (fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    return OutputError(name, errno);
  }
  // fchmod() fails for another user's file, whose mode only that user may set.
  fchmod(descriptor, mode);
  if (absl::Status status = WriteToDescriptor(descriptor, content, name); !status.ok()) {
    return status;
  }
  if (ftruncate(descriptor, size) != 0) return OutputError(name, errno);
  if (fdatasync(descriptor) != 0) return OutputError(name, errno);
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteOutput(const std::string& name, absl::string_view content, unsigned mode,
                         Durability durability) {
  const absl::StatusOr<OutputTarget> target = FindOutputTarget(name);
  if (!target.ok()) return target.status();
  if (target->descriptor) return WriteToDescriptor(*target->descriptor, content, name);
  if (target->is_plain()) {
    if (target->file) mode &= target->file->st_mode;
    if (!target->file || IsReplaceable(target->path, *target->file)) {
      return WriteFile(target->path, content, mode, durability);
    }
  }
  const int descriptor = TEMP_FAILURE_RETRY(open(name.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  if (descriptor < 0) return OutputError(name, errno);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  if (target->is_plain()) return Overwrite(descriptor, content, mode, name);
  return WriteToDescriptor(descriptor, content, name);
}

bool IsPlainOutput(const std::string& name) {
  const absl::StatusOr<OutputTarget> target = FindOutputTarget(name);
  return target.ok() && target->is_plain();
}

bool IsStandardOutput(const std::string& name) {
  const absl::StatusOr<OutputTarget> target = FindOutputTarget(name);
  if (!target.ok()) return false;
  if (target->descriptor == STDOUT_FILENO) return true;
  // Two outputs cannot be mixed up in a character device such as /dev/null.
  if (!target->file || S_ISCHR(target->file->st_mode)) return false;
  struct stat standard = {};
  if (fstat(STDOUT_FILENO, &standard) != 0) return false;
  return standard.st_dev == target->file->st_dev && standard.st_ino == target->file->st_ino;
}

absl::Status CheckOutputFile(const std::string& name) {
  const absl::StatusOr<OutputTarget> target = FindOutputTarget(name);
  if (!target.ok()) return target.status();
  if (target->descriptor) {
    const int flags = fcntl(*target->descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) return OutputError(name, EBADF);
  } else if (!target->is_plain() && access(name.c_str(), W_OK) != 0) {
    return OutputError(name, errno);
  }
  return absl::OkStatus();
}

}  // namespace pinnace
