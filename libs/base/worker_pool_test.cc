#include "libs/base/worker_pool.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <latch>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace pinnace {
namespace {

// Returns what `function` returns on a thread of `pool`.
template <typename Function>
auto ResultOnWorker(WorkerPool& pool, Function function) {
  std::packaged_task<decltype(function())()> task(function);
  auto result = task.get_future();
  pool.Post(std::move(task));
  return result.get();
}

TEST(WorkerPoolTest, HasNoThreadUntilItIsUsed) {
  WorkerPool pool;
  EXPECT_EQ(pool.threads(), 0);
  EXPECT_NE(ResultOnWorker(pool, std::this_thread::get_id), std::this_thread::get_id());
  EXPECT_EQ(pool.threads(), 1);
}

TEST(WorkerPoolTest, ATaskDoesNotWaitBehindSlowOnes) {
  std::latch release(1);
  WorkerPool pool;
  for (int i = 0; i < 10; ++i) pool.Post([&release] { release.wait(); });
  EXPECT_EQ(ResultOnWorker(pool, [] { return 7; }), 7);
  release.count_down();
}

TEST(WorkerPoolTest, AFullPoolRunsTasksInOrder) {
  std::latch release(1);
  std::vector<int> order;
  {
    WorkerPool pool({.max_threads = 1});
    pool.Post([&release] { release.wait(); });
    for (int i = 0; i < 3; ++i) pool.Post([&order, i] { order.push_back(i); });
    EXPECT_EQ(pool.threads(), 1);
    release.count_down();
  }
  EXPECT_THAT(order, testing::ElementsAre(0, 1, 2));
}

TEST(WorkerPoolTest, SurplusThreadsEndAndTheLastOneStillWorks) {
  std::latch together(5);
  WorkerPool pool({.idle_timeout = absl::ZeroDuration()});
  for (int i = 0; i < 5; ++i) pool.Post([&together] { together.arrive_and_wait(); });
  while (pool.threads() > 1) std::this_thread::yield();
  EXPECT_EQ(pool.threads(), 1);
  EXPECT_EQ(ResultOnWorker(pool, [] { return 7; }), 7);
}

TEST(WorkerPoolTest, LosesNoTaskWhileThreadsComeAndGo) {
  std::atomic<int> done = 0;
  {
    WorkerPool pool({.max_threads = 4, .idle_timeout = absl::ZeroDuration()});
    std::vector<std::jthread> posters(3);
    for (std::jthread& poster : posters) {
      poster = std::jthread([&] {
        for (int i = 0; i < 1000; ++i) pool.Post([&done] { ++done; });
      });
    }
  }
  EXPECT_EQ(done, 3000);
}

TEST(WorkerPoolTest, ThreadsHaveLargeStacksAndALowPriority) {
  const auto niceness = [] { return getpriority(PRIO_PROCESS, 0); };
  const auto stack_bytes = [] {
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    size_t size = 0;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
  };
  const int own = niceness();
  WorkerPool pool;
  EXPECT_GE(ResultOnWorker(pool, stack_bytes), WorkerPool::kStackBytes);
  EXPECT_EQ(ResultOnWorker(pool, niceness), std::min(own + WorkerPool::kAddedNiceness, 19));
  EXPECT_EQ(niceness(), own);
}

}  // namespace
}  // namespace pinnace
