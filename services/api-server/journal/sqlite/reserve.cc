#include "services/api-server/journal/sqlite/reserve.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <absl/strings/str_cat.h>

namespace pinnace::api_server {
namespace {

constexpr int64_t kSmallestGrowth = 4096;
constexpr int64_t kStatBlockBytes = 512;

// Whether the disk that holds `fd` is known to have less than `bytes` free.
bool IsKnownToLack(int fd, int64_t bytes) {
  struct statvfs disk = {};
  if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0) return false;
  return disk.f_bfree * disk.f_frsize < static_cast<uint64_t>(bytes);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Reserve>> Reserve::Open(const std::filesystem::path& file) {
  const int fd = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot open ", file.string()));
  struct stat found = {};
  fstat(fd, &found);
  auto reserve = std::make_unique<Reserve>(fd, found.st_size);
  // A copy of the file may be sparse, and then reserves no space.
  if (found.st_blocks * kStatBlockBytes < found.st_size) reserve->Shrink(0);
  return reserve;
}

Reserve::~Reserve() { close(fd_); }

bool Reserve::Grow(int64_t bytes) {
  if (bytes <= bytes_) return true;
  // An attempt that fails takes the last free bytes for a moment, which fails other processes.
  if (IsKnownToLack(fd_, bytes - bytes_)) return false;
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(fd_, bytes_, bytes - bytes_);
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
    // Some file systems keep what they could allocate.
    [[maybe_unused]] const int undone = ftruncate(fd_, bytes_);
    return false;
  }
  // Any other error means that space cannot be reserved here, which must not stop the writes.
  bytes_ = bytes;
  return true;
}

void Reserve::GrowToward(int64_t bytes) {
  for (int64_t step = bytes - bytes_; bytes_ < bytes && step >= kSmallestGrowth; step /= 2) {
    Grow(std::min(bytes, bytes_ + step));
  }
}

void Reserve::Shrink(int64_t bytes) {
  if (bytes >= bytes_) return;
  if (ftruncate(fd_, bytes) == 0) bytes_ = bytes;
}

}  // namespace pinnace::api_server
