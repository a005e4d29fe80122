#include "services/api-server/journal/etcd/compactor.h"

#include <vector>

#include <gmock/gmock.h>

namespace pinnace::api_server {
namespace {

struct CountingMetrics : Metrics {
  Counter NewCounter(const Series& /*series*/) override {
    return [this] { ++counted; };
  }
  int counted = 0;
};

TEST(CompactorTest, CountsAFailureAndTriesAgainSooner) {
  constexpr int kLastFailingTick = 15;
  constexpr int kCheckpointTick = 90;
  CountingMetrics metrics;
  int tick = 0;
  std::vector<int> attempts;
  Compactor compactor(
      [&] {
        attempts.push_back(tick);
        return tick <= kLastFailingTick ? absl::PermissionDeniedError("no") : absl::OkStatus();
      },
      metrics);
  for (; tick <= 160; ++tick) compactor.Tick(/*checkpointed=*/tick == kCheckpointTick);
  const std::vector<int> want = {
      0,    // The first attempt, which fails.
      10,   // A retry, which fails too.
      20,   // A retry that succeeds.
      80,   // The periodic compaction, sixty ticks later.
      90,   // The compaction after the checkpoint.
      150,  // The periodic compaction, counted from the checkpoint.
  };
  EXPECT_EQ(attempts, want);
  EXPECT_EQ(metrics.counted, 2);
}

}  // namespace
}  // namespace pinnace::api_server
