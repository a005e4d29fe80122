// The informer, writer, work queue and event recorder, against a fake server that the test
// controls.

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "libs/object/errors.h"
#include "pinnace/v1/event.pb.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using ::testing::ElementsAre;

ObjectPtr Pod(const std::string& name, const std::string& uid, Revision revision) {
  v1::Pod pod = test::MakePod(name);
  pod.mutable_metadata()->set_uid(uid);
  pod.mutable_metadata()->set_resource_version(absl::StrCat(revision));
  return Object::From(pod);
}

class ClientTest : public testing::Test, public Client {
 protected:
  void SetUp() override {
    informer_.OnChange(kinds::kPod, [this](const ObjectPtr& before, const ObjectPtr& after) {
      changes_.push_back(absl::StrCat(before ? before->uid() : "", ">", after ? after->uid() : ""));
    });
    informer_.Start();
    Send(1, {Pod("a", "a1", 1)});
    Answer({.revision = 2});  // Answers the write that raises the epoch.
    Send(2);
  }

  void Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) override {
    time_.Post(
        [&kind, key, reply = std::move(reply)]() mutable { reply(NotFoundError(kind, key.name)); });
  }
  void List(ListRequest, Reply<ListPage>) override { FAIL() << "nothing lists"; }
  void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) override {
    commits_.emplace_back(std::move(batch), std::move(reply));
  }
  Handle Watch(WatchRequest request, WatchHandler handler) override {
    resumed_after_ = request.after;
    watch_ = std::move(handler);
    return {};
  }

  void Send(Revision revision, const std::vector<ObjectPtr>& objects = {}) {
    WatchBatch batch{.revision = revision};
    for (const ObjectPtr& object : objects) batch.events.push_back({.object = object});
    watch_.on_batch(std::move(batch));
    time_.RunUntilIdle();
  }
  void EndWatch(const absl::Status& status) {
    watch_.on_end(status);
    time_.RunFor(absl::Seconds(1));
  }
  // Answers every write of the oldest unanswered batch with `result`, and returns that batch.
  WriteBatch Answer(const WriteResult& result) {
    time_.RunUntilIdle();
    auto [batch, reply] = std::move(commits_.at(0));
    commits_.pop_front();
    reply(std::vector(batch.writes.size(), result));
    time_.RunUntilIdle();
    return batch;
  }
  void Add() {
    queue_.Add({"default", "a"});
    time_.RunUntilIdle();
  }

  VirtualTime time_;
  WatchHandler watch_;
  std::optional<Revision> resumed_after_;
  std::deque<std::pair<WriteBatch, Reply<std::vector<WriteResult>>>> commits_;
  std::vector<std::string> changes_;
  int runs_ = 0;

  Informer informer_{time_.environment(), *this};
  Writer writer_{time_.environment(), *this, informer_, LeaseOptions{"test"}};
  WorkQueue queue_{"test", time_.environment(), writer_, [this](const ObjectKey&) {
                     ++runs_;
                     return Step{.writes = {Write::ToCreate(test::MakePod("new"))}};
                   }};
};

TEST_F(ClientTest, AWatchResumesOrElseReportsTheDifference) {
  Send(4, {Pod("b", "b1", 3), Pod("c", "c1", 4)});
  EndWatch(absl::UnavailableError("gone"));
  EXPECT_EQ(resumed_after_, 4);
  EndWatch(ExpiredError("too old"));
  EXPECT_EQ(resumed_after_, std::nullopt);

  changes_.clear();
  Send(0, {Pod("a", "a1", 1)});
  EXPECT_FALSE(informer_.connected());
  Send(9, {Pod("b", "b2", 8)});
  EXPECT_THAT(changes_, ElementsAre("c1>", "b1>", ">b2"));
}

TEST_F(ClientTest, ANamesakeIsARemovalAndThenAnAddition) {
  std::vector<std::string> cached;
  informer_.OnChange(kinds::kPod, [&](const ObjectPtr&, const ObjectPtr&) {
    const ObjectPtr& pod = informer_.cache(kinds::kPod).Find("default", "a");
    cached.emplace_back(pod != nullptr ? pod->uid() : "none");
  });
  changes_.clear();
  Send(4, {Pod("a", "a1", 3), Pod("a", "a2", 4)});
  EXPECT_THAT(changes_, ElementsAre("a1>a1", "a1>", ">a2"));
  EXPECT_THAT(cached, ElementsAre("a1", "none", "a2"));
}

TEST_F(ClientTest, AKeyWaitsUntilTheCacheShowsItsWrites) {
  Add();
  Add();
  Answer({.revision = 7});
  Send(6);
  EXPECT_EQ(runs_, 1);
  Send(7);
  EXPECT_EQ(runs_, 2);
}

TEST_F(ClientTest, AnUnknownOutcomeRaisesTheEpochBeforeAnythingIsDecided) {
  Add();
  EXPECT_EQ(Answer({.status = absl::UnavailableError("lost")}).fence.value_or(Fence()).epoch, 1);
  Add();
  EXPECT_EQ(Answer({.revision = 9}).writes[0].kind, &kinds::kLease);
  EXPECT_EQ(runs_, 1);
  Send(9);
  EXPECT_EQ(runs_, 2);
  EXPECT_EQ(Answer({}).fence.value_or(Fence()).epoch, 2);
}

TEST_F(ClientTest, ARefusedKeyBacksOff) {
  Add();
  const absl::Time start = time_.Now();
  for (int failures = 1; failures <= 4; ++failures) {
    Answer({.status = absl::PermissionDeniedError("no")});
    ASSERT_TRUE(time_.RunUntil([&] { return runs_ > failures; }, absl::Minutes(1)));
  }
  EXPECT_EQ(time_.Now() - start, absl::Milliseconds(5 + 10 + 20 + 40));
}

TEST_F(ClientTest, EventsAreCountedCombinedAndLimited) {
  EventRecorder events(time_.environment(), writer_, "test");
  for (int i = 0; i < 100; ++i) events.Normal(*Pod("a", "a1", 1), "Did", absl::StrCat(i / 2));
  const std::vector<Write> writes = Answer({}).writes;
  ASSERT_EQ(writes.size(), 25);
  const auto repeat = [&](size_t i) {
    const auto event = Object::Parsed<v1::Event>(std::get<Write::Update>(writes[i].action).bytes);
    return absl::StrCat(event.message(), " x", event.count());
  };
  EXPECT_EQ(repeat(1), "0 x2");
  EXPECT_EQ(repeat(24), "(combined from similar events): 12 x7");
}

}  // namespace
}  // namespace pinnace
