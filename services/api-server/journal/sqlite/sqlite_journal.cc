#include "services/api-server/journal/sqlite/sqlite_journal.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/base/log.h"
#include "libs/contracts/server_errors.h"
#include "libs/contracts/store_files.h"
#include "libs/contracts/store_mark.h"
#include "libs/object/custom_kinds.h"
#include "services/api-server/journal/sqlite/data_folder.h"
#include "services/api-server/journal/sqlite/database_files.h"
#include "services/api-server/journal/sqlite/file_watch.h"
#include "services/api-server/journal/sqlite/room_keeper.h"
#include "services/api-server/journal/sqlite/sqlite_database.h"
#include "services/api-server/journal/sqlite/wal_scan.h"
#include "services/api-server/journal/threaded_journal.h"

namespace pinnace::api_server {
namespace {

namespace fs = std::filesystem;

// Whoever stops the api-server waits only a few seconds. The next start finishes the shrinking.
constexpr int kMaxShrinkStepsAtClose = 32;

// A program that is deleting or overwriting the files gets this long to finish, so that `rm -r`
// does not find new files in its way. It also spaces out the attempts that fail.
constexpr absl::Duration kPauseBeforeRewriting = absl::Milliseconds(250);

constexpr char kFilesLost[] = "or its log was deleted, replaced or cut short";

absl::StatusOr<std::unique_ptr<Reserve>> OpenReserveIn(const DataFolder& folder) {
  return Reserve::Open(folder.database().parent_path() / kReserveFile);
}

class SqliteStorage final : public Storage {
 public:
  SqliteStorage(std::unique_ptr<DataFolder> folder, std::unique_ptr<Reserve> reserve,
                int64_t max_bytes)
      : folder_(std::move(folder)),
        file_(folder_->database()),
        max_bytes_(max_bytes),
        room_(file_, std::move(reserve)),
        file_watch_(folder_->entry()),
        log_watch_(WalOf(file_)) {}

  ~SqliteStorage() override { Close(); }

  absl::StatusOr<StoredState> Read(const std::stop_token& /*stop*/) override {
    if (IsLost()) database_.reset();
    serving_ = false;
    if (database_ == nullptr) {
      if (HasSuccessor(file_)) {
        if (absl::Status status = InstallSuccessor(Former::kSetAside); !status.ok()) return status;
      }
      // SQLite would make a missing file, and would delete the log of an empty one.
      if (SizeOfFile(file_) == 0) {
        is_new_ = true;
        if (SizeOfFile(WalOf(file_)) == 0) return StoredState{.needs_rebuild = true};
        return StoredState{.damage = {"it is missing or empty, and only its log is left"}};
      }
      log_is_damaged_ = HasCommitsBeyondDamage(WalOf(file_));
    }
    if (absl::Status status = Open(); !status.ok()) return status;
    absl::StatusOr<StoredState> stored = database_->Read();
    if (!stored.ok()) return stored;
    is_new_ = stored->state.revision == 0;
    if (log_is_damaged_) {
      stored->damage.push_back(absl::StrCat("its log, ", WalOf(file_).filename().string(),
                                            ", is damaged, and the later commits in it are lost"));
    }
    KeepUnknownRows(stored->state);
    return stored;
  }

  // A crash before the draft is promoted leaves the former database. After that, the next Read()
  // puts the new one in its place.
  absl::Status Rebuild(const JournalState& state, Former former) override {
    DiscardDraftOf(file_);
    room_.GiveUpReserve();
    absl::Status status;
    if (database_ != nullptr && former == Former::kDiscard) status = database_->Checkpoint();
    if (status.ok()) status = SqliteDatabase::Create(DraftOf(file_), state);
    if (status.ok()) status = PromoteDraftOf(file_);
    if (status.ok()) status = InstallSuccessor(former);
    if (status.ok()) {
      KeepUnknownRows(state);
      return Open();
    }

    DiscardDraftOf(file_);
    if (!absl::IsResourceExhausted(status)) return status;
    return absl::ResourceExhaustedError(
        absl::StrCat(kFullDiskPrefix, "has no room to write ", file_.string(),
                     " anew: free as much space as the cluster's objects take, and 2 MiB more"));
  }

  absl::Status BeginServing() override {
    if (absl::Status status = database_->PrepareToWrite(max_bytes_); !status.ok()) return status;
    serving_ = true;
    // The checkpoint also makes sure that a commit which a crash left unsynced is durable before it
    // is shown.
    room_.CheckpointAndResize(*database_);
    loss_.clear();
    file_watch_.Reset();
    log_watch_.Reset();
    return is_new_ ? room_.Check() : absl::OkStatus();
  }

  CommitResult Write(const JournalCommit& commit) override {
    return Transact(RoomKeeper::Spare::kMayUse, [&] { return database_->Stage(commit); });
  }

  CommitResult Replace(const JournalState& state) override {
    CommitResult result =
        Transact(RoomKeeper::Spare::kMustKeep, [&] { return database_->Stage(state); });
    if (!loss_.empty()) return Rewrite(state);
    if (result.outcome == CommitResult::Outcome::kDurable) KeepUnknownRows(state);
    return result;
  }

  bool IsLost() override {
    if (serving_ && !(file_watch_.IsIntact() && log_watch_.IsIntact())) NoteLoss(kFilesLost);
    return !loss_.empty();
  }

  CommitResult Repair(const JournalState& state) override {
    if (unknown_rows_.empty()) return Rewrite(state);
    JournalState whole = state;
    whole.rows.insert(whole.rows.end(), unknown_rows_.begin(), unknown_rows_.end());
    return Rewrite(whole);
  }

  bool Tidy() override {
    if (!serving_ || IsLost()) return false;
    const bool has_more_work = room_.ShrinkOneStep(*database_);
    FollowOwnWrites();
    return has_more_work;
  }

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

  // Closes the database, and puts its promoted draft in its place.
  absl::Status InstallSuccessor(Former former) {
    database_.reset();
    log_is_damaged_ = false;
    if (former == Former::kSetAside) {
      if (absl::Status status = SetAside(file_); !status.ok()) return status;
    }
    return InstallSuccessorOf(file_);
  }

  void KeepUnknownRows(const JournalState& state) {
    unknown_rows_.clear();
    for (const JournalRow& row : state.rows) {
      if (FindKindOfStored(row.kind, row.bytes) == nullptr) unknown_rows_.push_back(row);
    }
  }

  // Commits what `stage` begins. The files are checked both before and after, so that no commit to
  // a lost database is acknowledged.
  CommitResult Transact(RoomKeeper::Spare spare, absl::FunctionRef<absl::Status()> stage) {
    if (IsLost()) return RefusalForLoss("");
    const absl::Status status = room_.Commit(*database_, spare, stage);
    if (absl::IsDataLoss(status)) NoteLoss(absl::StrCat("was damaged (", status.message(), ")"));
    FollowOwnWrites();
    return loss_.empty() ? ResultOf(status) : RefusalForLoss("");
  }

  void FollowOwnWrites() {
    if (!file_watch_.Follow() || file_watch_.is_empty() || !log_watch_.Follow()) {
      NoteLoss(kFilesLost);
    }
  }

  void NoteLoss(absl::string_view how) {
    if (!serving_) return;
    serving_ = false;
    database_->Abandon();
    loss_ = absl::StrCat(file_.string(), " ", how, " while in use");
    Log(LogLevel::kError, loss_);
  }

  CommitResult RefusalForLoss(absl::string_view why_not_rewritten) const {
    return {CommitResult::Outcome::kRefused,
            absl::StrCat(loss_, why_not_rewritten,
                         "; only the api-server's memory has the cluster now, so run `pinnace "
                         "snapshot save FILE` before it stops")};
  }

  CommitResult Rewrite(const JournalState& state) {
    absl::SleepFor(kPauseBeforeRewriting);
    is_new_ = false;
    absl::Status status = folder_->Reclaim();
    if (status.ok()) status = ReopenReserve();
    if (status.ok()) status = Rebuild(state, Former::kSetAside);
    if (status.ok()) status = BeginServing();
    if (!status.ok()) {
      return RefusalForLoss(absl::StrCat(", and cannot be written anew: ", status.message()));
    }
    Log(LogLevel::kWarning, "wrote ", file_.string(), " anew, with ", state.rows.size(),
        " objects");
    return {};
  }

  absl::Status ReopenReserve() {
    absl::StatusOr<std::unique_ptr<Reserve>> reserve = OpenReserveIn(*folder_);
    if (!reserve.ok()) return reserve.status();
    room_.SetReserve(*std::move(reserve));
    return absl::OkStatus();
  }

  void Close() {
    if (serving_ && !IsLost()) {
      for (int step = 0; step < kMaxShrinkStepsAtClose; ++step) {
        const bool has_more_work = Tidy();
        if (!has_more_work) break;
      }
      room_.CheckpointAndResize(*database_);
      if (SizeOfFile(WalOf(file_)) > 0) {
        Log(LogLevel::kError, "the latest commits could not be moved into ", file_.string(),
            "; keep ", WalOf(file_).string(), " with it");
      }
    }
    serving_ = false;
    database_.reset();
  }

  // The record that commits a transaction is the last one written, so a transaction that ran out of
  // room was not committed. Other errors, such as a failed sync, may come after that record.
  static CommitResult ResultOf(const absl::Status& status) {
    if (status.ok()) return {};
    const bool no_room = absl::IsResourceExhausted(status);
    return {no_room ? CommitResult::Outcome::kRefused : CommitResult::Outcome::kUnknown,
            std::string(status.message())};
  }

  const std::unique_ptr<DataFolder> folder_;
  const fs::path file_;
  const int64_t max_bytes_;
  RoomKeeper room_;
  std::unique_ptr<SqliteDatabase> database_;  // Null while there is no file.
  // Whether BeginServing() has been called for this database. Nothing may be written until then.
  bool serving_ = false;
  // Whether the database holds no cluster yet. A new cluster does not start on a full disk.
  bool is_new_ = false;
  // Whether the write-ahead log has commits beyond damage. It is scanned before the database is
  // opened.
  bool log_is_damaged_ = false;
  FileWatch file_watch_;
  FileWatch log_watch_;
  std::string loss_;  // How the database was lost while in use, or empty if it was not.
  std::vector<JournalRow> unknown_rows_;  // The rows that the api-server's memory lacks.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Journal>> OpenSqliteJournal(Executor& executor,
                                                           const fs::path& folder,
                                                           const SqliteOptions& options) {
  absl::StatusOr<std::unique_ptr<DataFolder>> claimed = DataFolder::Claim(folder);
  if (!claimed.ok()) return claimed.status();
  absl::StatusOr<std::unique_ptr<Reserve>> reserve = OpenReserveIn(**claimed);
  if (!reserve.ok()) return reserve.status();

  auto storage =
      std::make_unique<SqliteStorage>(*std::move(claimed), *std::move(reserve), options.max_bytes);
  return JournalOnThread(executor, std::move(storage),
                         std::make_shared<StoreGuard>(options.guard, kSqliteMarkFile));
}

}  // namespace pinnace::api_server
