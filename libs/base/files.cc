#include "libs/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

namespace pinnace {
namespace {

absl::Status FileError(absl::string_view verb, const std::filesystem::path& path,
                       int error = errno) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", verb, " ", path.string()));
}

bool WriteAll(int fd, absl::string_view content) {
  while (!content.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(fd, content.data(), content.size()));
    if (written < 0) return false;
    content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return FileError("read", path);
  const absl::Cleanup closer = [fd] { close(fd); };
  std::string content;
  if (struct stat file = {}; fstat(fd, &file) == 0) {
    content.reserve(static_cast<size_t>(file.st_size));
  }
  std::array<char, 16384> buffer;
  while (true) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(fd, buffer.data(), buffer.size()));
    if (size == 0) return content;
    if (size < 0) return FileError("read", path);
    content.append(buffer.data(), static_cast<size_t>(size));
  }
}

absl::Status WriteFile(const std::filesystem::path& path, absl::string_view content, unsigned mode,
                       Durability durability) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) return FileError("create", path.parent_path(), error.value());

  std::string draft = path.string() + ".XXXXXX";
  const int fd = mkostemp(draft.data(), O_CLOEXEC);
  if (fd < 0) return FileError("write", path);
  const absl::Cleanup closer = [fd] { close(fd); };
  bool succeeded = fchmod(fd, mode) == 0;
  if (succeeded) succeeded = WriteAll(fd, content);
  if (succeeded && durability == Durability::kLasting) succeeded = fdatasync(fd) == 0;
  if (succeeded) succeeded = rename(draft.c_str(), path.c_str()) == 0;
  if (succeeded) return absl::OkStatus();
  const int write_error = errno;
  unlink(draft.c_str());
  return FileError("write", path, write_error);
}

absl::StatusOr<Handle> LockFile(const std::filesystem::path& path, WhenLocked when_locked) {
  const int fd = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0) return FileError("open", path);
  Handle lock([fd] { close(fd); });
  const int operation = when_locked == WhenLocked::kWait ? LOCK_EX : LOCK_EX | LOCK_NB;
  if (TEMP_FAILURE_RETRY(flock(fd, operation)) == 0) return lock;
  if (errno != EWOULDBLOCK) return FileError("lock", path);
  return absl::FailedPreconditionError(absl::StrCat("another process has locked ", path.string()));
}

}  // namespace pinnace
