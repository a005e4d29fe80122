#include "services/api-server/journal/sqlite/database_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/contracts/store_files.h"

namespace pinnace::api_server {
namespace {

namespace fs = std::filesystem;

absl::Status RenameIfPresent(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error == std::errc::no_such_file_or_directory) return absl::OkStatus();
  return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot rename ", from.string()));
}

absl::Status SyncFolder(const fs::path& folder) {
  const int fd = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) return absl::ErrnoToStatus(errno, absl::StrCat("cannot open ", folder.string()));
  const absl::Cleanup closer = [fd] { close(fd); };
  // Some file systems cannot sync a folder, and say so with EINVAL.
  if (fsync(fd) == 0 || errno == EINVAL) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot sync ", folder.string()));
}

fs::path SuccessorOf(const fs::path& database) { return database.string() + kSuccessorSuffix; }

// Returns the name under which to set `database` aside. If an interrupted SetAside() has moved the
// log already, the database gets the name that matches that log.
fs::path FreeNameBeside(const fs::path& database) {
  std::error_code ignored;
  const bool has_log = fs::exists(WalOf(database), ignored);
  for (int number = 1;; ++number) {
    fs::path name = absl::StrCat(database.string(), kSetAsideSuffix, number);
    const bool log_is_in_the_way = has_log && fs::exists(WalOf(name), ignored);
    if (!fs::exists(name, ignored) && !log_is_in_the_way) return name;
  }
}

}  // namespace

fs::path DraftOf(const fs::path& database) { return database.string() + kDraftSuffix; }

void DiscardDraftOf(const fs::path& database) {
  std::error_code ignored;
  fs::remove(WalOf(DraftOf(database)), ignored);
  fs::remove(DraftOf(database), ignored);
}

absl::Status PromoteDraftOf(const fs::path& database) {
  std::error_code error;
  fs::rename(DraftOf(database), SuccessorOf(database), error);
  if (!error) return SyncFolder(database.parent_path());
  return absl::ErrnoToStatus(error.value(), "cannot rename " + DraftOf(database).string());
}

bool HasSuccessor(const fs::path& database) { return SizeOfFile(SuccessorOf(database)) > 0; }

absl::Status SetAside(const fs::path& database) {
  if (SizeOfFile(database) == 0 && SizeOfFile(WalOf(database)) == 0) return absl::OkStatus();
  const fs::path aside = FreeNameBeside(database);
  absl::Status status = RenameIfPresent(WalOf(database), WalOf(aside));
  if (status.ok()) status = RenameIfPresent(database, aside);
  if (status.ok()) Log(LogLevel::kWarning, "the former database is kept as ", aside.string());
  return status;
}

absl::Status InstallSuccessorOf(const fs::path& database) {
  std::error_code error;
  fs::remove(WalOf(database), error);
  if (!error) fs::rename(SuccessorOf(database), database, error);
  if (error) {
    return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot replace ", database.string()));
  }
  return SyncFolder(database.parent_path());
}

}  // namespace pinnace::api_server
