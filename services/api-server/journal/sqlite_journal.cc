#include "services/api-server/journal/sqlite_journal.h"

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "services/api-server/journal/sqlite_database.h"

namespace pinnace {
namespace {

// Runs the database's blocking calls on a thread, and posts their results.
class SqliteJournal final : public Journal {
 public:
  SqliteJournal(Executor& executor, Handle folder_lock, std::unique_ptr<SqliteDatabase> database)
      : executor_(executor),
        folder_lock_(std::move(folder_lock)),
        database_(std::move(database)),
        thread_([this](const std::stop_token& stop) { Work(stop); }) {}

  void Load(Loaded done) override {
    Start([this, done = std::move(done)]() mutable { Answer(std::move(done), database_->Read()); });
  }

  void Commit(JournalCommit commit, Committed done) override {
    Start([this, commit = std::move(commit), done = std::move(done)]() mutable {
      Answer(std::move(done), database_->Write(commit));
    });
  }

 private:
  template <typename Done, typename Result>
  void Answer(Done done, Result result) {
    executor_.Post([done = std::move(done), result = std::move(result)]() mutable {
      done(std::move(result));
    });
  }

  void Start(Task job) {
    {
      const std::lock_guard lock(mutex_);
      job_ = std::move(job);
    }
    has_job_.notify_one();
  }

  void Work(const std::stop_token& stop) {
    while (Task job = AwaitJob(stop)) job();
  }

  // Null when it is time to stop.
  Task AwaitJob(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    has_job_.wait(lock, stop, [this] { return job_ != nullptr; });
    return std::exchange(job_, nullptr);
  }

  Executor& executor_;
  const Handle folder_lock_;
  const std::unique_ptr<SqliteDatabase> database_;
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  Task job_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace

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

  auto database = SqliteDatabase::Open(folder / "cluster.db", options);
  if (!database.ok()) return database.status();
  return std::make_unique<SqliteJournal>(executor, *std::move(lock), *std::move(database));
}

}  // namespace pinnace
