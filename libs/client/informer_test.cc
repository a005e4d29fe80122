#include "libs/client/informer.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "libs/object/errors.h"
#include "tests/support/builders.h"
#include "tests/support/custom_builders.h"

namespace pinnace::informer_test {
namespace {

using ::testing::ElementsAre;

ObjectPtr Custom(const std::string& kind, const std::string& name) {
  return Object::From(test::MakeCustom(test::CustomKindNamed(kind), name));
}

// An informer that follows pods by name, ignores events, and follows the other kinds.
class OtherKindsTest : public testing::Test, public Client {
 protected:
  void SetUp() override {
    informer_.OnChangeOfOtherKinds([this](const ObjectPtr& before, const ObjectPtr& after) {
      changes_.push_back(
          absl::StrCat(before ? before->name() : "", ">", after ? after->name() : ""));
    });
    informer_.Ignore(kinds::kEvent);
    informer_.Follow({.kind = &kinds::kPod});
    informer_.Start();
  }

  void Get(const Kind&, ObjectKey, Reply<ObjectPtr>) override { FAIL(); }
  void List(ListRequest, Reply<ListPage>) override { FAIL(); }
  void Commit(WriteBatch, Reply<std::vector<WriteResult>>) override { FAIL(); }
  Handle Watch(WatchRequest request, WatchHandler handler) override {
    selected_.clear();
    for (const Selection& selection : request.selections) {
      selected_.emplace_back(selection.kind != nullptr ? selection.kind->plural : "*");
    }
    watch_ = std::move(handler);
    return {};
  }

  void Send(Revision revision, const std::vector<ObjectPtr>& objects) {
    WatchBatch batch{.revision = revision};
    for (const ObjectPtr& object : objects) batch.events.push_back({.object = object});
    watch_.on_batch(std::move(batch));
  }
  void ExpireWatch() {
    watch_.on_end(ExpiredError("too old"));
    time_.RunFor(absl::Seconds(1));
  }

  VirtualTime time_;
  WatchHandler watch_;
  std::vector<std::string> selected_;
  std::vector<std::string> changes_;
  Informer informer_{time_.environment(), *this};
};

TEST_F(OtherKindsTest, EachHasItsOwnCache) {
  Send(1, {Object::From(test::MakePod("pod")), Custom("Widget", "a")});
  Send(2, {Custom("Gadget", "a"), Custom("Widget", "b")});
  EXPECT_THAT(changes_, ElementsAre(">a", ">a", ">b"));
  EXPECT_EQ(informer_.cache(test::CustomKindNamed("Widget")).size(), 2);
  EXPECT_EQ(informer_.cache(test::CustomKindNamed("Gadget")).size(), 1);
  EXPECT_TRUE(informer_.cache(test::CustomKindNamed("Unseen")).empty());
}

TEST_F(OtherKindsTest, TheyStayInOneSelection) {
  Send(1, {Custom("Widget", "a")});
  ExpireWatch();
  EXPECT_THAT(selected_, ElementsAre("pods", "events", "*"));
}

TEST_F(OtherKindsTest, ARelistReportsTheirRemovalsInKindOrder) {
  Send(1, {Custom("Widget", "widget"), Custom("Gadget", "gadget"), Custom("Widget", "kept")});
  ExpireWatch();
  changes_.clear();
  Send(9, {Custom("Widget", "kept"), Custom("Bolt", "bolt")});
  EXPECT_THAT(changes_, ElementsAre("gadget>", "widget>", ">bolt"));
}

}  // namespace
}  // namespace pinnace::informer_test
