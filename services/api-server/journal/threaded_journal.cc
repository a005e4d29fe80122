#include "services/api-server/journal/threaded_journal.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "libs/base/log.h"
#include "services/api-server/journal/mendable_journal.h"

namespace pinnace::api_server {
namespace {

class ThreadedJournal final : public MendableJournal {
 public:
  ThreadedJournal(Executor& executor, std::unique_ptr<Storage> storage,
                  std::shared_ptr<StoreGuard> guard)
      : executor_(executor),
        storage_(std::move(storage)),
        guard_(std::move(guard)),
        thread_([this](const std::stop_token& stop) { Work(stop); }) {}

  void Load(Loaded done) override {
    Start([this](const std::stop_token& stop) { return guard_->Load(*storage_, stop); },
          std::move(done));
  }

  void Commit(JournalCommit commit, Committed done) override {
    Start(
        [this, commit = std::move(commit)](const auto&) mutable {
          CommitResult result = Write(commit);
          if (result.outcome == CommitResult::Outcome::kRefused && storage_->IsLost()) {
            return Attempt{std::move(result), std::move(commit)};
          }
          return Attempt{std::move(result)};
        },
        [this, alive = std::weak_ptr(alive_), done = std::move(done)](Attempt attempt) mutable {
          std::optional<JournalState> state;
          if (attempt.to_repeat && !alive.expired()) state = Recall();
          if (!state) return done(std::move(attempt.result));
          MendAndCommit(*std::move(state), *std::move(attempt.to_repeat), std::move(done));
        });
  }

  void Replace(JournalState state, Committed done) override {
    Start(
        [this, state = std::move(state)](const auto&) {
          return Marked(storage_->Replace(state), {state.revision, state.cluster_id});
        },
        std::move(done));
  }

  void MendFrom(Memory memory) override { memory_ = std::move(memory); }

  bool shared() const override { return storage_->shared(); }
  absl::Status CheckCurrent() const override { return storage_->CheckCurrent(); }
  absl::Status CheckRoom() override { return storage_->CheckRoom(); }

  void Resign() override {
    // A call to a shared store may hang for seconds, and the next term fences it off anyway.
    if (!storage_->shared()) {
      thread_.request_stop();
      thread_.join();
      MendIfLost();
    }
    storage_->Resign();
  }

 private:
  using Job = absl::AnyInvocable<void(const std::stop_token&)>;

  struct Attempt {
    CommitResult result;
    std::optional<JournalCommit> to_repeat;  // The commit, if it found the store lost.
  };

  // The mark is raised before anyone hears of the commit, so it covers all that was acknowledged.
  CommitResult Marked(CommitResult result, const StoreMark& reached) {
    if (result.outcome == CommitResult::Outcome::kDurable) guard_->RaiseMark(reached);
    return result;
  }

  CommitResult Write(const JournalCommit& commit) {
    return Marked(storage_->Write(commit), {commit.revision, commit.cluster_id});
  }

  std::optional<JournalState> Recall() {
    std::optional<JournalState> state;
    if (memory_ != nullptr) memory_(state);
    return state;
  }

  void MendAndCommit(JournalState state, JournalCommit commit, Committed done) {
    Start(
        [this, state = std::move(state), commit = std::move(commit)](const auto&) {
          const CommitResult mended = storage_->Mend(state);
          return mended.outcome == CommitResult::Outcome::kDurable ? Write(commit) : mended;
        },
        std::move(done));
  }

  // The journal's thread must have ended.
  void MendIfLost() {
    if (!storage_->IsLost()) return;
    const std::optional<JournalState> state = Recall();
    if (state && storage_->Mend(*state).outcome == CommitResult::Outcome::kDurable) return;
    Log(LogLevel::kError, storage_->name(), " could not be written anew; restore a snapshot");
  }

  template <typename Call, typename Done>
  void Start(Call call, Done done) {
    {
      const std::lock_guard lock(mutex_);
      job_ = [this, call = std::move(call),
              done = std::move(done)](const std::stop_token& stop) mutable {
        executor_.Post(
            [done = std::move(done), result = call(stop)]() mutable { done(std::move(result)); });
      };
    }
    has_job_.notify_one();
  }

  // Housekeeping gets one step after each job, and more while no job waits.
  void Work(const std::stop_token& stop) {
    while (Job job = AwaitJob(stop)) {
      job(stop);
      bool untidy = storage_->Tidy();
      while (untidy && !stop.stop_requested() && !HasJob()) untidy = storage_->Tidy();
    }
  }

  bool HasJob() {
    const std::lock_guard lock(mutex_);
    return job_ != nullptr;
  }

  // Null when it is time to stop.
  Job AwaitJob(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    has_job_.wait(lock, stop, [this] { return job_ != nullptr; });
    return std::exchange(job_, nullptr);
  }

  Executor& executor_;
  const std::unique_ptr<Storage> storage_;
  const std::shared_ptr<StoreGuard> guard_;
  Memory memory_;  // The executor's own.
  // Tells a task on the executor whether the journal still exists.
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  Job job_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace

std::unique_ptr<Journal> JournalOnThread(Executor& executor, std::unique_ptr<Storage> storage,
                                         std::shared_ptr<StoreGuard> guard) {
  return std::make_unique<ThreadedJournal>(executor, std::move(storage), std::move(guard));
}

}  // namespace pinnace::api_server
