#include "services/api-server/relay/watch_relay.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"

namespace pinnace::api_server {
namespace {

class RecordingStream final : public WatchStream {
 public:
  explicit RecordingStream(std::vector<std::string>& calls) : calls_(calls) {}
  ~RecordingStream() override { calls_.emplace_back("cancel"); }
  void Next() override { calls_.emplace_back("next"); }

 private:
  std::vector<std::string>& calls_;
};

class WatchRelayTest : public testing::Test {
 protected:
  WatchRelayTest() {
    relay_.emplace(core_).Open([this] { return std::make_unique<RecordingStream>(calls_); });
  }

  std::vector<std::string> calls_;
  VirtualTime core_;
  std::optional<WatchRelay> relay_;
};

TEST_F(WatchRelayTest, AsksForNothingOnceClosed) {
  relay_->RequestNextBatch();
  relay_->Close();
  relay_->RequestNextBatch();
  core_.RunUntilIdle();
  EXPECT_THAT(calls_, testing::ElementsAre("next", "cancel"));
}

TEST_F(WatchRelayTest, CancelsOnTheCoreWhenDestroyed) {
  core_.RunUntilIdle();
  relay_.reset();
  EXPECT_THAT(calls_, testing::IsEmpty());
  core_.RunUntilIdle();
  EXPECT_THAT(calls_, testing::ElementsAre("cancel"));
}

}  // namespace
}  // namespace pinnace::api_server
