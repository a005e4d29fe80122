#include "services/controller-manager/nodes/node_monitor.h"

#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"

namespace pinnace::controller_manager {
namespace {

// The executor of a process that can be stopped: timers that fall due meanwhile run late.
class StallingExecutor final : public Executor {
 public:
  explicit StallingExecutor(VirtualTime& time) : time_(time) {}

  void Stall(absl::Duration span) {
    stalled_ = true;
    time_.RunFor(span);
    stalled_ = false;
    for (Task& task : std::exchange(overdue_, {})) task();
  }

  void Post(Task task) override { time_.Post(std::move(task)); }
  Timer RunAfter(absl::Duration delay, Task task) override {
    return time_.RunAfter(delay, [this, task = std::move(task)]() mutable {
      if (stalled_) {
        overdue_.push_back(std::move(task));
      } else {
        task();
      }
    });
  }

 private:
  VirtualTime& time_;
  bool stalled_ = false;
  std::vector<Task> overdue_;
};

class NodeMonitorTest : public testing::Test {
 protected:
  void SetUp() override {
    monitor_.SetReady("live", /*ready=*/true);
    monitor_.SetReady("dead", /*ready=*/true);
    monitor_.Resume(absl::Seconds(4));
  }

  VirtualTime time_;
  StallingExecutor executor_{time_};
  NodeMonitor monitor_{executor_, [](const std::string&) {}};
};

TEST_F(NodeMonitorTest, ANodeIsSilentAfterExactlyItsGrace) {
  time_.RunFor(absl::Milliseconds(3999));
  EXPECT_FALSE(monitor_.IsSilent("dead"));
  time_.RunFor(absl::Milliseconds(1));
  EXPECT_TRUE(monitor_.IsSilent("dead"));
}

TEST_F(NodeMonitorTest, AStallLeavesTimeToReadTheHeartbeatsThatWaited) {
  executor_.Stall(absl::Minutes(1));
  time_.RunFor(absl::Seconds(1));
  EXPECT_FALSE(monitor_.IsSilent("live"));
  monitor_.OnHeartbeat("live");
  time_.RunFor(absl::Seconds(1));
  EXPECT_FALSE(monitor_.IsSilent("live"));
  EXPECT_TRUE(monitor_.IsSilent("dead"));
}

}  // namespace
}  // namespace pinnace::controller_manager
