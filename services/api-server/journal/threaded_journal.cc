#include "services/api-server/journal/threaded_journal.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "libs/base/log.h"
#include "services/api-server/journal/repairable_journal.h"

namespace pinnace::api_server {
namespace {

class ThreadedJournal final : public RepairableJournal {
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
    auto try_to_commit = [this, commit = std::move(commit)](const auto&) mutable {
      Attempt attempt = {.result = Write(commit)};
      if (attempt.result.outcome == CommitResult::Outcome::kRefused && storage_->IsLost()) {
        attempt.to_repeat = std::move(commit);
      }
      return attempt;
    };
    auto report_or_mend = [this, alive = std::weak_ptr(alive_),
                           done = std::move(done)](Attempt attempt) mutable {
      std::optional<JournalState> state;
      if (attempt.to_repeat && !alive.expired()) state = StateFromMemory();
      if (state.has_value()) {
        RepairAndCommit(*std::move(state), *std::move(attempt.to_repeat), std::move(done));
      } else {
        done(std::move(attempt.result));
      }
    };
    Start(std::move(try_to_commit), std::move(report_or_mend));
  }

  void Replace(JournalState state, Committed done) override {
    Start(
        [this, state = std::move(state)](const auto&) {
          return RaiseMarkIfDurable(storage_->Replace(state), {state.revision, state.cluster_id});
        },
        std::move(done));
  }

  void RepairFrom(Memory memory) override { memory_ = std::move(memory); }

  bool shared() const override { return storage_->shared(); }
  absl::Status CheckCurrent() const override { return storage_->CheckCurrent(); }
  absl::Status CheckRoom() override { return storage_->CheckRoom(); }

  void Resign() override {
    // A call to a shared store may hang for seconds, and the next term fences it off anyway.
    if (!storage_->shared()) {
      thread_.request_stop();
      thread_.join();
      RepairIfLost();
    }
    storage_->Resign();
  }

 private:
  using Job = absl::AnyInvocable<void(const std::stop_token&)>;

  struct Attempt {
    CommitResult result;
    std::optional<JournalCommit> to_repeat;  // The commit, if it found the store lost.
  };

  // Raises the mark if `result` is durable, and returns `result`. The mark is raised before anyone
  // hears of the commit, so it covers all that was acknowledged.
  CommitResult RaiseMarkIfDurable(CommitResult result, const StoreMark& reached) {
    if (result.outcome == CommitResult::Outcome::kDurable) guard_->RaiseMark(reached);
    return result;
  }

  CommitResult Write(const JournalCommit& commit) {
    return RaiseMarkIfDurable(storage_->Write(commit), {commit.revision, commit.cluster_id});
  }

  std::optional<JournalState> StateFromMemory() {
    std::optional<JournalState> state;
    if (memory_ != nullptr) memory_(state);
    return state;
  }

  void RepairAndCommit(JournalState state, JournalCommit commit, Committed done) {
    Start(
        [this, state = std::move(state), commit = std::move(commit)](const auto&) {
          CommitResult mended = storage_->Repair(state);
          if (mended.outcome != CommitResult::Outcome::kDurable) return mended;
          return Write(commit);
        },
        std::move(done));
  }

  // Writes the store anew if it was lost. The journal's thread must have ended.
  void RepairIfLost() {
    if (!storage_->IsLost()) return;
    const std::optional<JournalState> state = StateFromMemory();
    if (state.has_value()) {
      const CommitResult mended = storage_->Repair(*state);
      if (mended.outcome == CommitResult::Outcome::kDurable) return;
    }
    Log(LogLevel::kError, storage_->name(), " could not be written anew; restore a snapshot");
  }

  // Runs `call` on the journal's thread, and then `done` with its result on the executor.
  template <typename Call, typename Done>
  void Start(Call call, Done done) {
    {
      const std::lock_guard lock(mutex_);
      job_ = [this, call = std::move(call),
              done = std::move(done)](const std::stop_token& stop) mutable {
        auto result = call(stop);
        executor_.Post([done = std::move(done), result = std::move(result)]() mutable {
          done(std::move(result));
        });
      };
    }
    has_job_.notify_one();
  }

  // Housekeeping gets one step after each job, and more while no job waits.
  void Work(const std::stop_token& stop) {
    while (Job job = AwaitJob(stop)) {
      job(stop);
      bool has_more_work = storage_->Tidy();
      while (has_more_work && !stop.stop_requested() && !HasJob()) has_more_work = storage_->Tidy();
    }
  }

  bool HasJob() {
    const std::lock_guard lock(mutex_);
    return job_ != nullptr;
  }

  // Waits for the next job. Returns null when it is time to stop.
  Job AwaitJob(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    has_job_.wait(lock, stop, [this] { return job_ != nullptr; });
    return std::exchange(job_, nullptr);
  }

  Executor& executor_;
  const std::unique_ptr<Storage> storage_;
  const std::shared_ptr<StoreGuard> guard_;
  Memory memory_;  // Only the executor's thread uses this.
  // Tells a task on the executor whether the journal still exists.
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  Job job_;
  std::jthread thread_;  // The thread is the last member, so that it ends first.
};

}  // namespace

std::unique_ptr<Journal> JournalOnThread(Executor& executor, std::unique_ptr<Storage> storage,
                                         std::shared_ptr<StoreGuard> guard) {
  return std::make_unique<ThreadedJournal>(executor, std::move(storage), std::move(guard));
}

}  // namespace pinnace::api_server
