#include "services/controller-manager/deployments/rollout.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::controller_manager {
namespace {

using test::FromText;

// Returns a rolling update whose new ReplicaSet is the last of `sets`. The tables below write each
// ReplicaSet as {size, pods, available, desired_replicas, max_replicas}.
Rollout RollingOut(int replicas, int surge, int unavailable, std::vector<ReplicaCounts> sets) {
  const size_t last = sets.size() - 1;
  return {replicas, surge, unavailable, /*rolling=*/true, std::move(sets), last};
}

TEST(RolloutSizesTest, ResolvesItsBounds) {
  const struct {
    std::string name, bounds;
    int replicas, want_surge, want_unavailable;
  } cases[] = {
      {"a surge rounds up, and unavailability down",
       "max_surge { type: 1 str_val: '25%' } max_unavailable { type: 1 str_val: '25%' }", 10, 3, 2},
      {"never both 0", "max_unavailable { type: 1 str_val: '1%' }", 10, 0, 1},
      {"no more than there are", "max_unavailable { int_val: 5 }", 2, 0, 2},
  };
  for (const auto& c : cases) {
    const auto strategy =
        FromText<v1::DeploymentStrategy>("type: 'RollingUpdate' rolling_update {" + c.bounds + "}");
    const Rollout rollout = Rollout::Of(c.replicas, strategy);
    EXPECT_EQ(rollout.max_surge, c.want_surge) << c.name;
    EXPECT_EQ(rollout.max_unavailable, c.want_unavailable) << c.name;
  }
}

TEST(RolloutSizesTest, TakesOneStep) {
  const struct {
    std::string name;
    Rollout rollout;
    std::vector<int> want;
  } cases[] = {
      {"surges", RollingOut(10, 3, 2, {{10, 10, 10}, {}}), {10, 3}},
      {"then scales down", RollingOut(10, 3, 2, {{10, 10, 10}, {3, 3, 0}}), {8, 3}},
      {"waits for pods to go", RollingOut(10, 3, 2, {{8, 10, 10}, {3, 3, 0}}), {8, 3}},
      {"stuck", RollingOut(10, 3, 2, {{8, 8, 8}, {5, 5, 0}}), {8, 5}},
      {"unavailable pods first", RollingOut(4, 0, 1, {{2, 2, 2}, {2, 2, 1}, {}}), {2, 1, 0}},
      {"else the oldest first", RollingOut(4, 0, 1, {{2, 2, 2}, {2, 2, 2}, {}}), {1, 2, 0}},
      {"the new set is too large", RollingOut(2, 1, 0, {{5, 5, 5}}), {2}},
      {"done", RollingOut(2, 1, 0, {{}, {2, 2, 2}}), {0, 2}},
  };
  for (const auto& c : cases) EXPECT_EQ(NextSizes(c.rollout), c.want) << c.name;
}

TEST(RolloutSizesTest, ScalesInProportion) {
  const struct {
    std::string name;
    Rollout rollout;
    std::vector<int> want;
  } cases[] = {
      {"the one active set", RollingOut(5, 1, 0, {{2, 2, 2, 2, 3}, {}}), {5, 0}},
      {"from zero, the new one", RollingOut(5, 1, 0, {{}, {}}), {0, 5}},
      {"up", RollingOut(15, 3, 2, {{8, 8, 8, 10, 13}, {5, 5, 0, 10, 13}}), {11, 7}},
      {"down", RollingOut(4, 3, 2, {{8, 8, 8, 10, 13}, {5, 5, 0, 10, 13}}), {4, 3}},
      {"to zero", RollingOut(0, 3, 0, {{8, 8, 8, 10, 13}, {5, 5, 0, 10, 13}}), {0, 0}},
      {"a tie grows the newer", RollingOut(3, 0, 1, {{1, 1, 1, 2, 2}, {1, 1, 0, 2, 2}}), {1, 2}},
      {"with no annotations", RollingOut(8, 0, 1, {{3, 3, 3}, {1, 1, 0}}), {6, 2}},
      {"saturated", RollingOut(3, 1, 0, {{1, 1, 1, 2, 3}, {3, 3, 3, 3, 4}}), {0, 3}},
  };
  for (const auto& c : cases) EXPECT_EQ(ScaledSizes(c.rollout), c.want) << c.name;
}

}  // namespace
}  // namespace pinnace::controller_manager
