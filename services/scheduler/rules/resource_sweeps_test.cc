#include "services/scheduler/rules/resource_sweeps.h"

#include <gtest/gtest.h>

#include "libs/base/random.h"
#include "services/scheduler/rules/resource_scores.h"

namespace pinnace::scheduler {
namespace {

// A rounding error would show at a whole percentage of the allocatable, so every amount is within
// one of a multiple of `unit`, which is 1%.
TEST(ResourceSweepsTest, AgreeWithTheScoresOfSingleNodes) {
  constexpr NodeId kNodes = 101;
  Random random(7);
  const RuleOptions options;
  int swept = 0;
  for (int round = 0; round < 300; ++round) {
    // The largest units put the allocatable beyond ResourceColumns::kLimit.
    const uint64_t unit_bits = random.Below(42);
    const auto unit = static_cast<int64_t>(1 + random.Below(uint64_t{1} << unit_bits));
    const auto amount = [&](int most) {
      const auto percent = static_cast<int64_t>(random.Below(most));
      const int64_t offset = static_cast<int64_t>(random.Below(3)) - 1;
      return std::max<int64_t>(0, unit * percent + offset);
    };
    const auto draw = [&](int most) {
      const CpuAndMemory exact = {amount(most), amount(most)};
      const CpuAndMemory padded = {exact.cpu + amount(2), exact.memory + amount(30)};
      return Requests{.exact = exact, .padded_incoming = padded, .padded_placed = padded};
    };
    NodeLoads loads;
    for (NodeId node = 0; node < kNodes; ++node) {
      loads.SetAllocatable(node, {{"cpu", node == 0 ? 0 : 100 * unit},
                                  {"memory", 100 * unit},
                                  {"pods", node == 1 ? 1 : 9}});
      loads.Add(node, draw(100), {}, 1);
    }
    const Requests pod = draw(20);
    std::vector<uint8_t> fit;
    std::vector<uint8_t> balance;
    SweepFitScores(options.fit, pod, loads, fit);
    SweepBalanceScores(options.balanced, pod, loads, balance);
    for (NodeId node = 0; node < kNodes; ++node) {
      if (fit[node] == kUnswept) continue;
      ++swept;
      const NodeLoad& load = loads[node];
      ASSERT_LT(load.pods, load.max_pods);
      ASSERT_LE(load.cpu + pod.exact.cpu, load.allocatable.cpu);
      ASSERT_LE(load.memory + pod.exact.memory, load.allocatable.memory);
      ASSERT_EQ(fit[node], FitScore(options.fit, pod, load));
      ASSERT_EQ(balance[node], BalanceScore(options.balanced, pod, load));
    }
  }
  EXPECT_GT(swept, 15'000);
}

}  // namespace
}  // namespace pinnace::scheduler
