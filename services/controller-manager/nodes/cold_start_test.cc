#include "services/controller-manager/nodes/cold_start.h"

#include <string>

#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"

namespace pinnace::controller_manager {
namespace {

absl::Time Second(int seconds) { return absl::FromUnixSeconds(seconds); }

TEST(ColdStartTest, AwaitsANodeUntilAHeartbeatSaysOtherwise) {
  // The node "late" was last heard at second 100, and the node grace is 4 s.
  constexpr bool kNodeReady = true;
  constexpr bool kNodeNotReady = false;
  const struct {
    std::string name;
    std::string node;
    int agent_started;
    int renewed;
    bool ready;
    std::string want;  // What becomes of the node "late".
  } cases[] = {
      {"another node has restarted too", "other", 150, 160, kNodeReady, "awaited"},
      {"another node has run throughout", "other", 50, 160, kNodeReady, "released"},
      {"an agent that does not say when it started", "other", 0, 160, kNodeReady, "released"},
      {"it has only just booted", "late", 150, 153, kNodeReady, "awaited"},
      {"it has booted, and is not ready", "late", 150, 160, kNodeNotReady, "awaited"},
      {"it has booted, and is ready", "late", 150, 154, kNodeReady, "released"},
      {"it has run throughout", "late", 50, 160, kNodeNotReady, "released"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    VirtualTime time;
    ColdStart cold_start(time, [](const std::string&) {});
    cold_start.Begin({{"late", Second(100)}}, absl::Seconds(4), absl::Minutes(5));
    cold_start.OnHeartbeat(c.node, {Second(c.agent_started), Second(c.renewed)}, c.ready);
    EXPECT_EQ(cold_start.Awaits("late") ? "awaited" : "released", c.want);
  }
}

TEST(ColdStartTest, AfterARestoreOnlyAgentsThatAreHeardAgainCount) {
  VirtualTime time;
  ColdStart cold_start(time, [](const std::string&) {});
  cold_start.Begin({{"late", Second(100)}}, absl::Seconds(4), absl::Minutes(5));
  cold_start.OnHeartbeat("other", {Second(50), Second(160)}, /*ready=*/true);
  cold_start.Begin({{"late", Second(200)}}, absl::Seconds(4), absl::Minutes(5));
  EXPECT_TRUE(cold_start.Awaits("late"));
  cold_start.OnHeartbeat("other", {Second(50), Second(201)}, /*ready=*/true);
  EXPECT_FALSE(cold_start.Awaits("late"));
}

}  // namespace
}  // namespace pinnace::controller_manager
