#include "services/api-server/journal/sqlite_journal.h"

#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "services/api-server/journal/sqlite_database.h"

namespace pinnace {

absl::StatusOr<std::unique_ptr<Journal>> OpenSqliteJournal(Executor& executor,
                                                           const std::filesystem::path& folder,
                                                           const SqliteOptions& options) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  if (error) {
    return absl::InternalError(
        absl::StrCat("cannot make the data folder ", folder.string(), ": ", error.message()));
  }

  absl::StatusOr<Handle> lock = LockFile(folder / "cluster.lock", WhenLocked::kFail);
  if (absl::IsFailedPrecondition(lock.status())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "another api-server is using ", folder.string(), ": stop it, or use another data folder"));
  }
  if (!lock.ok()) return lock.status();

  auto database = SqliteDatabase::Open(folder / "cluster.db", *std::move(lock), options);
  if (!database.ok()) return database.status();
  return JournalOnThread(executor, *std::move(database));
}

}  // namespace pinnace
