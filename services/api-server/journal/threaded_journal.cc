#include "services/api-server/journal/storage.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace pinnace {
namespace {

class ThreadedJournal final : public Journal {
 public:
  ThreadedJournal(Executor& executor, std::unique_ptr<Storage> storage)
      : executor_(executor),
        storage_(std::move(storage)),
        thread_([this](const std::stop_token& stop) {
          while (Job job = AwaitJob(stop)) job(stop);
        }) {}

  void Load(Loaded done) override {
    Start([this](const std::stop_token& stop) { return storage_->Read(stop); }, std::move(done));
  }

  void Commit(JournalCommit commit, Committed done) override {
    Start([this, commit = std::move(commit)](const auto&) { return storage_->Write(commit); },
          std::move(done));
  }

  void Replace(JournalState state, Committed done) override {
    Start([this, state = std::move(state)](const auto&) { return storage_->Replace(state); },
          std::move(done));
  }

  bool shared() const override { return storage_->shared(); }
  absl::Status CheckCurrent() const override { return storage_->CheckCurrent(); }
  void Resign() override { storage_->Resign(); }

 private:
  using Job = absl::AnyInvocable<void(const std::stop_token&)>;

  template <typename Work, typename Done>
  void Start(Work work, Done done) {
    {
      const std::lock_guard lock(mutex_);
      job_ = [this, work = std::move(work),
              done = std::move(done)](const std::stop_token& stop) mutable {
        executor_.Post(
            [done = std::move(done), result = work(stop)]() mutable { done(std::move(result)); });
      };
    }
    has_job_.notify_one();
  }

  // Null when it is time to stop.
  Job AwaitJob(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    has_job_.wait(lock, stop, [this] { return job_ != nullptr; });
    return std::exchange(job_, nullptr);
  }

  Executor& executor_;
  const std::unique_ptr<Storage> storage_;
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  Job job_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace

std::unique_ptr<Journal> JournalOnThread(Executor& executor, std::unique_ptr<Storage> storage) {
  return std::make_unique<ThreadedJournal>(executor, std::move(storage));
}

}  // namespace pinnace
