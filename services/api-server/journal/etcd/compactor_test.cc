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
  constexpr int kFoldingTick = 90;
  CountingMetrics metrics;
  int tick = 0;
  std::vector<int> attempts;
  Compactor compactor(
      [&] {
        attempts.push_back(tick);
        return tick <= kLastFailingTick ? absl::PermissionDeniedError("no") : absl::OkStatus();
      },
      metrics);
  for (; tick <= 160; ++tick) compactor.Tick(/*folded=*/tick == kFoldingTick);
  EXPECT_THAT(attempts, testing::ElementsAre(0, 10, 20, 80, 90, 150));
  EXPECT_EQ(metrics.counted, 2);
}

}  // namespace
}  // namespace pinnace::api_server
