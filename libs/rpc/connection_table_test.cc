#include "libs/rpc/connection_table.h"

#include <set>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

namespace pinnace {
namespace {

class ConnectionTableTest : public testing::Test {
 protected:
  using Caller = ConnectionTable::Caller;
  using Room = ConnectionTable::Room;
  static constexpr int kLimit = 10;

  class FakeSocket final : public PeerSocket {
   public:
    FakeSocket(ConnectionTableTest& test, int number) : test_(test), number_(number) {}
    bool IsOpen() const override { return !test_.closed_.contains(number_); }
    void Disconnect() override { test_.disconnected_.push_back(number_); }

   private:
    ConnectionTableTest& test_;
    const int number_;
  };

  ConnectionTableTest() {
    for (int number = 0; number < kLimit; ++number) {
      EXPECT_EQ(table_.MakeRoom(kLimit), Room::kFree);
      table_.Add(number, absl::StrCat(number), std::make_unique<FakeSocket>(*this, number));
    }
  }

  bool Hold(int number, Caller caller) {
    return holds_.emplace_back(table_.Hold(absl::StrCat(number), caller)).has_value();
  }

  std::set<int> closed_;
  std::vector<int> disconnected_;
  ConnectionTable table_;
  std::vector<std::optional<Handle>> holds_;
};

TEST_F(ConnectionTableTest, AConnectionThatHasClosedLeavesRoom) {
  closed_ = {7};
  EXPECT_EQ(table_.MakeRoom(kLimit), Room::kFree);
  EXPECT_THAT(disconnected_, testing::IsEmpty());
}

TEST_F(ConnectionTableTest, TheLongestUnusedMakesWayAndCountsUntilItHasClosed) {
  Hold(0, Caller::kUser);
  Hold(1, Caller::kUser);
  holds_.pop_back();
  EXPECT_EQ(table_.MakeRoom(kLimit), Room::kSoon);
  EXPECT_EQ(table_.MakeRoom(kLimit), Room::kSoon);
  EXPECT_THAT(disconnected_, testing::ElementsAre(2));
  closed_ = {2};
  EXPECT_EQ(table_.MakeRoom(kLimit), Room::kFree);
}

TEST_F(ConnectionTableTest, TheLastTenthIsForComponents) {
  for (int number = 0; number < 9; ++number) EXPECT_TRUE(Hold(number, Caller::kUser));
  EXPECT_TRUE(Hold(0, Caller::kUser));
  EXPECT_FALSE(Hold(9, Caller::kUser));
  EXPECT_TRUE(Hold(9, Caller::kComponent));
  EXPECT_EQ(table_.MakeRoom(kLimit), Room::kNone);
  holds_.clear();
  EXPECT_TRUE(Hold(9, Caller::kUser));
}

TEST_F(ConnectionTableTest, ALowerLimitDisconnectsTheSurplus) {
  EXPECT_EQ(table_.MakeRoom(kLimit - 2), Room::kSoon);
  EXPECT_THAT(disconnected_, testing::ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace pinnace
