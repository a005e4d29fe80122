#include "libs/base/worker_pool.h"

#include <pthread.h>
#include <sys/resource.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

namespace pinnace {
namespace {

// Runs `body` on a detached thread, and returns false if the system refuses one. std::thread has no
// way to set the size of the stack.
bool StartWorkerThread(Task body) {
  const auto run = [](void* argument) -> void* {
    const std::unique_ptr<Task> task(static_cast<Task*>(argument));
    pthread_setname_np(pthread_self(), "worker");
    (*task)();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, WorkerPool::kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  Task* argument = new Task(std::move(body));
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, run, argument) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) delete argument;
  return started;
}

}  // namespace

// The state of a pool. Each thread shares it, so that a thread may end after the pool has.
class WorkerPool::Shared : public std::enable_shared_from_this<Shared> {
 public:
  explicit Shared(WorkerPoolOptions options) : options_(options) {}

  // Every waiting task has a thread on its way, unless the pool is full. Whichever thread comes
  // first takes it.
  void Post(Task task) {
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) {
      WakeNewest();
    } else if (threads_ < options_.max_threads) {
      AddThread();
    }
    if (threads_ > 0) {
      waiting_.push_back(std::move(task));
      return;
    }
    lock.unlock();
    task();
  }

  void Stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    while (!idle_.empty()) WakeNewest();
    thread_ended_.wait(lock, [this] { return threads_ == 0; });
  }

  size_t threads() const {
    const std::lock_guard lock(mutex_);
    return threads_;
  }

 private:
  // Each idle thread waits on a variable of its own, so that a task wakes only the chosen thread.
  struct IdleThread {
    std::condition_variable wake;
    bool woken = false;
  };

  void WakeNewest() {
    IdleThread& thread = *idle_.back();
    idle_.pop_back();
    thread.woken = true;
    thread.wake.notify_one();
  }

  void AddThread() {
    if (StartWorkerThread([self = shared_from_this()] { self->Work(); })) ++threads_;
  }

  void Work() {
    // On Linux, this sets the priority of the calling thread alone.
    setpriority(PRIO_PROCESS, 0, niceness_);
    std::unique_lock lock(mutex_);
    while (AwaitTask(lock)) {
      Task task = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
    }
    --threads_;
    thread_ended_.notify_all();
  }

  // Returns true once a task is waiting, or false if the calling thread is to end.
  bool AwaitTask(std::unique_lock<std::mutex>& lock) {
    while (waiting_.empty()) {
      if (stopping_) return false;
      IdleThread self;
      idle_.push_back(&self);
      const auto is_woken = [&self] { return self.woken; };
      const auto timeout = absl::ToChronoNanoseconds(options_.idle_timeout);
      if (self.wake.wait_for(lock, timeout, is_woken)) continue;
      if (threads_ > 1) {
        std::erase(idle_, &self);
        return false;
      }
      self.wake.wait(lock, is_woken);
    }
    return true;
  }

  const WorkerPoolOptions options_;
  const int niceness_ = getpriority(PRIO_PROCESS, 0) + kAddedNiceness;

  mutable std::mutex mutex_;  // Guards all that follows.
  std::deque<Task> waiting_;
  std::vector<IdleThread*> idle_;  // The thread that became idle last is at the back.
  size_t threads_ = 0;
  bool stopping_ = false;
  std::condition_variable thread_ended_;
};

WorkerPool::WorkerPool(WorkerPoolOptions options) : shared_(std::make_shared<Shared>(options)) {}
WorkerPool::~WorkerPool() { shared_->Stop(); }

void WorkerPool::Post(Task task) { shared_->Post(std::move(task)); }
size_t WorkerPool::threads() const { return shared_->threads(); }

}  // namespace pinnace
