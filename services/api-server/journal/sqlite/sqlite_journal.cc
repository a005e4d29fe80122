#include "services/api-server/journal/sqlite/sqlite_journal.h"

#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/store_files.h"
#include "libs/api/store_mark.h"
#include "libs/base/files.h"
#include "libs/base/log.h"
#include "services/api-server/journal/sqlite/database_files.h"
#include "services/api-server/journal/sqlite/room_keeper.h"
#include "services/api-server/journal/sqlite/sqlite_database.h"
#include "services/api-server/journal/threaded_journal.h"

namespace pinnace {
namespace {

namespace fs = std::filesystem;

// Whoever stops the api-server waits only a few seconds. The next start does the rest.
constexpr int kMostShrinkStepsAtClose = 32;

class SqliteStorage final : public Storage {
 public:
  SqliteStorage(fs::path file, Handle lock, std::unique_ptr<Reserve> reserve, int64_t max_bytes)
      : file_(std::move(file)),
        lock_(std::move(lock)),
        max_bytes_(max_bytes),
        room_(file_, std::move(reserve)) {}

  ~SqliteStorage() override { Close(); }

  absl::StatusOr<StoredState> Read(const std::stop_token& /*stop*/) override {
    adopted_ = false;
    // SQLite would make a missing file, and would delete the log of an empty one.
    if (database_ == nullptr && SizeOfFile(file_) == 0) {
      is_new_ = true;
      if (SizeOfFile(WalOf(file_)) == 0) return StoredState{.needs_rebuild = true};
      return StoredState{.damage = {"it is missing or empty, and only its log is left"}};
    }
    if (absl::Status status = Open(); !status.ok()) return status;
    absl::StatusOr<StoredState> stored = database_->Read();
    is_new_ = stored.ok() && stored->state.revision == 0;
    return stored;
  }

  // A crash at any step leaves either the former database or the new one.
  absl::Status Rebuild(const JournalState& state, Former former) override {
    DiscardDraftOf(file_);
    room_.GiveUpReserve();
    absl::Status status;
    if (database_ != nullptr && former == Former::kDiscard) status = database_->Checkpoint();
    if (status.ok()) status = SqliteDatabase::Create(DraftOf(file_), state);
    if (status.ok()) database_.reset();
    if (status.ok() && former == Former::kSetAside) status = SetAside(file_);
    if (status.ok()) status = InstallDraftOf(file_);
    if (status.ok()) return Open();

    DiscardDraftOf(file_);
    if (!absl::IsResourceExhausted(status)) return status;
    return absl::ResourceExhaustedError(
        absl::StrCat("the disk has no room to write ", file_.string(),
                     " anew: free as much space as the cluster's objects take, and 2 MiB more"));
  }

  absl::Status Adopt() override {
    if (absl::Status status = database_->PrepareToWrite(max_bytes_); !status.ok()) return status;
    adopted_ = true;
    // This also makes sure that a commit which a crash left unsynced is durable before it is shown.
    room_.Settle(*database_);
    return is_new_ ? room_.Check() : absl::OkStatus();
  }

  CommitResult Write(const JournalCommit& commit) override {
    return ResultOf(room_.Commit(*database_, RoomKeeper::Spare::kMayUse,
                                 [&] { return database_->Stage(commit); }));
  }

  CommitResult Replace(const JournalState& state) override {
    return ResultOf(room_.Commit(*database_, RoomKeeper::Spare::kMustKeep,
                                 [&] { return database_->Stage(state); }));
  }

  bool Tidy() override { return adopted_ && room_.ShrinkALittle(*database_); }

  std::string name() const override { return file_.string(); }
  absl::Status CheckRoom() override { return room_.Check(); }
  void Resign() override { Close(); }

 private:
  absl::Status Open() {
    if (database_ != nullptr) return absl::OkStatus();
    absl::StatusOr<std::unique_ptr<SqliteDatabase>> opened = SqliteDatabase::Open(file_);
    if (!opened.ok()) return opened.status();
    database_ = *std::move(opened);
    return absl::OkStatus();
  }

  void Close() {
    if (adopted_) {
      int steps = 0;
      while (steps < kMostShrinkStepsAtClose && Tidy()) ++steps;
      room_.Settle(*database_);
      if (SizeOfFile(WalOf(file_)) > 0) {
        Log(LogLevel::kError, "the latest commits could not be moved into ", file_.string(),
            "; keep ", WalOf(file_).string(), " with it");
      }
    }
    adopted_ = false;
    database_.reset();
  }

  // The record that commits a transaction is the last one written, so a lack of room rules it out.
  // Other errors, such as a failed sync, may come after it.
  static CommitResult ResultOf(const absl::Status& status) {
    if (status.ok()) return {};
    const bool no_room = absl::IsResourceExhausted(status);
    return {no_room ? CommitResult::Outcome::kRefused : CommitResult::Outcome::kUnknown,
            std::string(status.message())};
  }

  const fs::path file_;
  const Handle lock_;
  const int64_t max_bytes_;
  RoomKeeper room_;
  std::unique_ptr<SqliteDatabase> database_;  // Null while there is no file.
  bool adopted_ = false;                      // Until it is, nothing may be written to the file.
  bool is_new_ = false;                       // A new cluster cannot begin without room to write.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Journal>> OpenSqliteJournal(Executor& executor,
                                                           const fs::path& folder,
                                                           const SqliteOptions& options) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) {
    return absl::InternalError(
        absl::StrCat("cannot make the data folder ", folder.string(), ": ", error.message()));
  }

  absl::StatusOr<Handle> lock = LockFile(folder / kDatabaseLockFile, WhenLocked::kFail);
  if (absl::IsFailedPrecondition(lock.status())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "another api-server is using ", folder.string(), ": stop it, or use another data folder"));
  }
  if (!lock.ok()) return lock.status();

  // If the database is a link, SQLite keeps its log beside the target.
  fs::path file = folder / kDatabaseFile;
  if (fs::is_symlink(file, error)) file = fs::weakly_canonical(file, error);
  absl::StatusOr<std::unique_ptr<Reserve>> reserve =
      Reserve::Open(file.parent_path() / kReserveFile);
  if (!reserve.ok()) return reserve.status();

  auto storage = std::make_unique<SqliteStorage>(file, *std::move(lock), *std::move(reserve),
                                                 options.max_bytes);
  return JournalOnThread(executor, std::move(storage),
                         std::make_shared<StoreGuard>(options.guard, kSqliteMarkFile));
}

}  // namespace pinnace
