#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/base/text.h"

namespace pinnace::kubelet_agent {
namespace {

// Owns a file descriptor.
class OpenFile {
 public:
  explicit OpenFile(int fd) : fd_(fd) {}
  OpenFile(OpenFile&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  OpenFile& operator=(OpenFile&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~OpenFile() {
    if (ok()) close(fd_);
  }

  bool ok() const { return fd_ >= 0; }
  int fd() const { return fd_; }
  // Returns a path that leads to this very file, whatever has become of its name.
  std::string path() const { return absl::StrCat("/proc/self/fd/", fd_); }

 private:
  int fd_;
};

// Opens `path` within `root`. Fails with EXDEV if the path leads out of `root`.
OpenFile OpenBeneath(const OpenFile& root, const std::filesystem::path& path) {
  const open_how how{.flags = O_PATH | O_CLOEXEC,
                     .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  // If any rename or mount on the machine races with the lookup of a "..", the kernel returns
  // EAGAIN.
  constexpr int kMaxTries = 16;
  int64_t fd = -1;
  for (int tries = 0; tries < kMaxTries; ++tries) {
    fd = syscall(SYS_openat2, root.fd(), path.c_str(), &how, sizeof(how));
    if (fd >= 0 || errno != EAGAIN) break;
  }
  return OpenFile(static_cast<int>(fd));
}

// Opens `sub_path` within the volume, making missing folders with the volume's own mode. Errors do
// not quote the sub-path, as it may have been made from a secret.
absl::StatusOr<OpenFile> OpenOrMakeBeneath(const std::filesystem::path& volume,
                                           const std::filesystem::path& sub_path) {
  const OpenFile root(open(volume.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  struct stat of_volume{};
  if (!root.ok() || fstat(root.fd(), &of_volume) != 0) return FileError("open", volume);
  OpenFile reached = OpenBeneath(root, ".");
  std::filesystem::path so_far;
  for (const std::filesystem::path& step : sub_path) {
    so_far /= step;
    OpenFile next = OpenBeneath(root, so_far);
    const bool is_missing = !next.ok() && errno == ENOENT;
    if (is_missing && mkdirat(reached.fd(), step.c_str(), 0700) == 0) {
      next = OpenFile(openat(reached.fd(), step.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
      if (next.ok() && fchmod(next.fd(), of_volume.st_mode & 07777) != 0) {
        return absl::ErrnoToStatus(errno, "cannot set its mode");
      }
    }
    if (!next.ok() && errno == EXDEV) {
      return absl::PermissionDeniedError("a symbolic link in it leads out of the volume");
    }
    if (!next.ok()) return absl::ErrnoToStatus(errno, "cannot open or make it");
    reached = std::move(next);
  }
  return reached;
}

}  // namespace

absl::Status FileError(absl::string_view verb, const std::filesystem::path& path, int error) {
  constexpr size_t kLongestShown = 400;
  return absl::ErrnoToStatus(
      error, absl::StrCat("cannot ", verb, " ", Printable(Truncate(path.native(), kLongestShown))));
}

std::vector<std::filesystem::path> EntriesOf(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  absl::c_sort(entries);
  return entries;
}

std::string TailOf(const std::filesystem::path& file, size_t max_bytes) {
  const OpenFile opened(open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  const off_t size = opened.ok() ? lseek(opened.fd(), 0, SEEK_END) : 0;
  if (size <= 0) return "";
  std::string tail(std::min(max_bytes, static_cast<size_t>(size)), '\0');
  const ssize_t count =
      pread(opened.fd(), tail.data(), tail.size(), size - static_cast<off_t>(tail.size()));
  tail.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  return tail;
}

absl::Status MakeFolder(const std::filesystem::path& folder, unsigned mode) {
  std::error_code error;
  const bool made = std::filesystem::create_directories(folder, error);
  if (error) return FileError("make", folder, error.value());
  if (made && chmod(folder.c_str(), mode) != 0) return FileError("set the mode of", folder);
  return absl::OkStatus();
}

absl::Status MakeFile(const std::filesystem::path& file, unsigned mode, absl::string_view content) {
  const OpenFile opened(open(file.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!opened.ok() || fchmod(opened.fd(), mode) != 0) return FileError("write", file);
  // The file is cut to size only after the write, so that readers never find it empty.
  const auto size = static_cast<off_t>(content.size());
  while (!content.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(opened.fd(), content.data(), content.size()));
    if (written < 0) return FileError("write", file);
    content.remove_prefix(static_cast<size_t>(written));
  }
  return ftruncate(opened.fd(), size) == 0 ? absl::OkStatus() : FileError("write", file);
}

absl::Status MountTmpfs(const std::filesystem::path& folder, int64_t size, unsigned mode) {
  struct stat own{};
  struct stat parent{};
  if (stat(folder.c_str(), &own) != 0 || stat(folder.parent_path().c_str(), &parent) != 0) {
    return FileError("read", folder);
  }
  const bool is_mount_point = own.st_dev != parent.st_dev;
  if (is_mount_point) return absl::OkStatus();
  std::string options = absl::StrFormat("mode=%o", mode);
  if (size > 0) absl::StrAppend(&options, ",size=", size);
  if (mount("tmpfs", folder.c_str(), "tmpfs", 0, options.c_str()) != 0) {
    return FileError("mount a tmpfs on", folder);
  }
  return absl::OkStatus();
}

void Unmount(const std::filesystem::path& path) {
  // Each call takes away one of the mounts that are stacked there.
  while (umount2(path.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW) == 0) {
  }
}

absl::Status BindSubPath(const std::filesystem::path& volume, const std::string& sub_path,
                         const std::filesystem::path& target) {
  const absl::StatusOr<OpenFile> source = OpenOrMakeBeneath(volume, sub_path);
  if (!source.ok()) return source.status();
  // The last run's mount may be of another file, or of another type.
  Unmount(target);
  std::error_code error;
  std::filesystem::remove(target, error);
  if (error) return FileError("remove", target, error.value());

  absl::Status status = MakeFolder(target.parent_path(), 0750);
  if (std::filesystem::is_directory(source->path(), error)) {
    status.Update(MakeFolder(target, 0750));
  } else {
    status.Update(MakeFile(target, 0640));
  }
  if (!status.ok()) return status;
  if (mount(source->path().c_str(), target.c_str(), nullptr, MS_BIND, nullptr) != 0) {
    return FileError("mount on", target);
  }
  return absl::OkStatus();
}

}  // namespace pinnace::kubelet_agent
