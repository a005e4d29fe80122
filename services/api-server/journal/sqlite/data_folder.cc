#include "services/api-server/journal/sqlite/data_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/contracts/store_files.h"

namespace pinnace::api_server {
namespace {

namespace fs = std::filesystem;

fs::path FolderAbove(const fs::path& folder) {
  std::error_code ignored;
  return (fs::absolute(folder, ignored) / "..").lexically_normal();
}

absl::Status MakeDataFolder(const fs::path& folder) {
  std::error_code error;
  const bool is_new = fs::create_directories(folder, error);
  if (is_new) fs::permissions(folder, fs::perms::owner_all, error);
  if (!error) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("cannot make the data folder ", folder.string(), ": ", error.message()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<DataFolder>> DataFolder::Claim(const fs::path& path) {
  if (absl::Status status = MakeDataFolder(path); !status.ok()) return status;
  auto folder = std::make_unique<DataFolder>(path);
  if (absl::Status status = folder->Lock(); !status.ok()) return status;
  return folder;
}

DataFolder::DataFolder(fs::path path)
    : path_(std::move(path)),
      database_(entry()),
      parent_fd_(open(FolderAbove(path_).c_str(), O_PATH | O_CLOEXEC)),
      parent_watch_(FolderAbove(path_)),
      lock_watch_(path_ / kDatabaseLockFile) {
  parent_watch_.Reset();
  std::error_code ignored;
  if (fs::is_symlink(database_, ignored)) database_ = fs::weakly_canonical(database_, ignored);
}

DataFolder::~DataFolder() {
  if (parent_fd_ >= 0) close(parent_fd_);
}

fs::path DataFolder::entry() const { return path_ / kDatabaseFile; }

absl::Status DataFolder::Reclaim() {
  if (!parent_watch_.Follow()) {
    return absl::NotFoundError(absl::StrCat(FolderAbove(path_).string(), " has gone too"));
  }
  absl::Status status = MakeDataFolder(path_);
  if (status.ok() && !lock_watch_.Follow()) status = Lock();
  if (!status.ok() || database_ == entry()) return status;

  std::error_code error;
  if (fs::is_symlink(entry(), error)) return absl::OkStatus();
  fs::create_symlink(database_, entry(), error);
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot link ", entry().string()));
}

absl::Status DataFolder::Lock() {
  absl::StatusOr<Handle> lock = LockFile(path_ / kDatabaseLockFile, WhenLocked::kFail);
  if (absl::IsFailedPrecondition(lock.status())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "another api-server is using ", path_.string(), ": stop it, or use another data folder"));
  }
  if (!lock.ok()) return lock.status();
  lock_ = *std::move(lock);
  lock_watch_.Reset();
  return absl::OkStatus();
}

}  // namespace pinnace::api_server
