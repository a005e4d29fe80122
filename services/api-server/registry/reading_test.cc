// Lists and watches.

#include <map>

#include "libs/base/random.h"
#include "libs/kinds/built_in.h"
#include "services/api-server/registry/registry_fixture.h"
#include "services/api-server/store/filter.h"
#include "services/api-server/store/pager.h"

namespace pinnace::api_server {
namespace {

using test::LabelList;
using test::MakeNode;
using test::MakePod;
using test::MakeReplicaSet;
using testing::ElementsAre;
using testing::IsEmpty;
using ListTest = RegistryFixture;
using WatchTest = RegistryFixture;

// Returns the one-letter names of the page's objects, joined.
std::string Names(const ListPage& page) {
  std::string names;
  for (const ObjectPtr& object : page.objects) absl::StrAppend(&names, object->name());
  return names;
}

v1::Pod LargePod(const std::string& name) {
  v1::Pod pod = MakePod(name);
  (*pod.mutable_metadata()->mutable_annotations())["padding"] = std::string(240'000, 'x');
  return pod;
}

std::string SetLabel(absl::string_view key, absl::string_view value) {
  return absl::StrCat(R"({"metadata": {"labels": {")", key, R"(": ")", value, R"("}}})");
}

TEST_F(ListTest, Selects) {
  Create(MakePod("a", {{"app", "web"}}, R"(spec { node_name: "n1" })"));
  Create(MakePod("b", {{"app", "db"}}, R"(spec { node_name: "n2" })"));
  Create(MakePod("c", {{"app", "web"}}, R"(metadata { namespace: "kube-system" })"));
  const struct {
    Selection selection;
    std::string want;
  } cases[] = {
      {{}, "abc"},
      {{.ns = "default"}, "ab"},
      {{.label_selector = "app=web"}, "ac"},
      {{.field_selector = "spec.nodeName="}, "c"},
      {{.ns = "default", .field_selector = "metadata.name=b"}, "b"},
      {{.nodes = {"n2", "n1"}}, "ab"},
      {{.field_selector = "spec.nodeName=n1", .nodes = {"n2"}}, ""},
      {{.label_selector = "app in web"}, "BadRequest"},
      {{.field_selector = "spec.priority=0"}, "BadRequest"},
  };
  for (auto [selection, want] : cases) {
    selection.kind = &kinds::kPod;
    const auto page = registry_->List(kAdmin, {selection});
    EXPECT_EQ(page.ok() ? Names(*page) : ReasonOf(page.status()), want);
  }
}

TEST_F(ListTest, PagesComeFromOneSnapshotUntilItExpires) {
  for (const char* name : {"c", "a", "b"}) Create(MakePod(name));
  const CountedPage first = registry_->List(kAdmin, {{&kinds::kPod}, 2}).value();
  EXPECT_EQ(Names(first), "ab");
  EXPECT_EQ(first.remaining, 1);
  Must({&kinds::kPod, {"default", "c"}, Write::Delete{}});
  Create(MakePod("d"));

  const ListRequest next{{&kinds::kPod}, 2, first.continue_token};
  const CountedPage second = registry_->List(kAdmin, next).value();
  EXPECT_EQ(Names(second), "c");
  EXPECT_EQ(second.revision, first.revision);
  EXPECT_EQ(second.continue_token, "");

  for (const std::string& token : {first.continue_token, std::string("nonsense")}) {
    EXPECT_EQ(ReasonOf(registry_->List(kAdmin, {{&kinds::kNode}, 2, token}).status()),
              "BadRequest");
  }
  time_.RunFor(Pager::kLifetime);
  EXPECT_EQ(ReasonOf(registry_->List(kAdmin, next).status()), "Expired");
}

TEST_F(ListTest, TheOldestSnapshotMakesWay) {
  const ListRequest request{{&kinds::kNamespace}, 1};
  const std::string token = registry_->List(kAdmin, request)->continue_token;
  for (size_t i = 0; i < Pager::kMaxSnapshots; ++i) {
    ASSERT_TRUE(registry_->List(kAdmin, request).ok());
  }
  EXPECT_EQ(ReasonOf(registry_->List(kAdmin, {request.selection, 1, token}).status()), "Expired");
}

TEST_F(ListTest, APageIsCappedInBytesUnlessTheFrontSaysOtherwise) {
  for (const char* name : {"a", "b", "c", "d", "e"}) Create(LargePod(name));
  EXPECT_EQ(Names(*registry_->List(kAdmin, {{&kinds::kPod}})), "abcd");
  EXPECT_EQ(Names(*registry_->List(kAdmin, {{&kinds::kPod}}, 1)), "a");
  EXPECT_EQ(Names(*registry_->List(kAdmin, {{&kinds::kPod}}, kUnboundedPage)), "abcde");
}

TEST_F(WatchTest, BeginsWithTheStateAndFollowsKindsInRevisionOrder) {
  Create(MakePod("old"));
  const auto watch = Watch({{{&kinds::kPod}, {&kinds::kNode}}});
  EXPECT_EQ(watch->batches.at(0).cluster.value().id, registry_->cluster().id);
  EXPECT_EQ(watch->batches.at(0).revision, registry_->revision());
  Send({.writes = {Write::ToCreate(MakeNode("a")), Write::ToCreate(MakePod("b")),
                   Write::ToCreate(MakeReplicaSet("unseen", 1)), Write::ToCreate(MakeNode("c"))}});
  time_.RunFor(absl::Seconds(1));
  EXPECT_THAT(watch->Events(), ElementsAre("+old", "+a", "+b", "+c"));
  EXPECT_EQ(watch->batches.size(), 2);
}

TEST_F(WatchTest, ObjectsEnterAndLeaveASelector) {
  const ObjectPtr pod = Create(MakePod("a"));
  const auto watch = Watch({{{.kind = &kinds::kPod, .label_selector = "stage=live"}}});
  for (const auto& [key, value] :
       LabelList{{"stage", "dev"}, {"stage", "live"}, {"colour", "red"}, {"stage", "retired"}}) {
    Must(ToPatch(pod, SetLabel(key, value)));
  }
  EXPECT_THAT(watch->Events(), ElementsAre("+a", "~a", "-a"));
  const ObjectPtr last = watch->batches.back().events.back().object;
  EXPECT_EQ(last->labels().Find("stage"), "live");
  EXPECT_EQ(last->revision(), registry_->revision());
}

TEST_F(WatchTest, ABatchWaitsUntilTheLastHasBeenSent) {
  const auto live = Watch({{{&kinds::kPod}}});
  live->reading = false;
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) Create(LargePod(name));
  EXPECT_THAT(live->Events(), ElementsAre("+a"));
  live->stream->Next();
  time_.RunUntilIdle();
  EXPECT_THAT(live->Events(), ElementsAre("+a", "+b", "+c", "+d", "+e"));
  EXPECT_EQ(live->batches.back().revision, registry_->revision() - 1);

  const auto fresh = Watch({{{&kinds::kPod}}});
  ASSERT_EQ(fresh->batches.size(), 2);
  EXPECT_EQ(fresh->batches[0].revision, 0);
  EXPECT_EQ(fresh->batches[1].revision, registry_->revision());
}

TEST_F(WatchTest, OnlyAWatchThatFallsOffItsOwnHistoryIsEnded) {
  Restart({.history_bytes = 4000});
  const Revision start = registry_->revision();
  const ObjectPtr pod = Create(MakePod("a", {}, R"(spec { node_name: "busy" })"));
  const auto slow = Watch({{{&kinds::kPod}}});
  const auto slow_on_node = Watch({{{.kind = &kinds::kPod, .nodes = {"busy"}}}});
  const auto elsewhere = Watch({{{.kind = &kinds::kPod, .nodes = {"quiet"}}}});
  const auto quick = Watch({{{&kinds::kPod}}});
  slow->reading = false;
  slow_on_node->reading = false;
  elsewhere->reading = false;
  for (int i = 0; i < 20; ++i) Must(ToPatch(pod, SetLabel("n", absl::StrCat(i))));

  EXPECT_EQ(ReasonOf(slow->end), "Expired");
  EXPECT_EQ(ReasonOf(slow_on_node->end), "Expired");
  EXPECT_EQ(ReasonOf(elsewhere->end), "ok");
  EXPECT_EQ(elsewhere->batches.size(), 1);
  EXPECT_EQ(quick->Events().size(), 21);
  EXPECT_EQ(ReasonOf(Watch({{{&kinds::kPod}}, start})->end), "Expired");
  EXPECT_EQ(ReasonOf(Watch({{{&kinds::kNode}}, start})->end), "ok");
}

TEST_F(WatchTest, ResumesOnlyWhereNothingWasMissed) {
  const Revision first = Create(MakePod("a"))->revision();
  const Revision last = Create(MakePod("b"))->revision();
  const std::vector<Selection> pods = {{&kinds::kPod}};
  EXPECT_THAT(Watch({pods, first})->Events(), ElementsAre("+b"));
  EXPECT_EQ(ReasonOf(Watch({pods, last + 1})->end), "Expired");
  EXPECT_EQ(ReasonOf(Watch({pods, last, "another"})->end), "Expired");
  EXPECT_EQ(ReasonOf(Watch({{pods[0], pods[0]}})->end), "BadRequest");
  time_.RunFor(absl::Minutes(6));
  EXPECT_EQ(ReasonOf(Watch({pods, first})->end), "Expired");

  Restart();
  EXPECT_EQ(ReasonOf(Watch({pods, first})->end), "Expired");
  const auto resumed = Watch({pods, last, registry_->cluster().id});
  Create(MakePod("c"));
  EXPECT_THAT(resumed->Events(), ElementsAre("+c"));
}

TEST_F(WatchTest, ReportsProgressToTheWriterAtOnceAndToOthersInTime) {
  const auto own = Watch({{{&kinds::kNode}}});
  const auto other = Watch({{{&kinds::kNode}}}, {Identity::Role::kScheduler, "scheduler"});
  const Results results =
      CommitBatch({.writes = {Write::ToCreate(MakePod("a"))}, .advance_watches = true});
  EXPECT_EQ(own->batches.back().revision, results->front().revision);
  EXPECT_EQ(other->batches.size(), 1);

  time_.RunFor(absl::Minutes(1));
  EXPECT_EQ(other->batches.size(), 2);
  EXPECT_EQ(other->batches.back().revision, results->front().revision);
  EXPECT_THAT(other->Events(), IsEmpty());
}

TEST_F(WatchTest, MayBeCancelledFromItsHandler) {
  int batches = 0;
  std::unique_ptr<WatchStream> stream;
  const auto on_batch = [&](const WatchBatch&) {
    stream->Next();
    stream.reset();
    ++batches;
  };
  stream = registry_->Watch(kAdmin, {{{&kinds::kPod}}}, {on_batch, [](absl::Status) { FAIL(); }});
  Create(MakePod("a"));
  EXPECT_EQ(batches, 1);
}

// Makes random writes, storage faults and stalls, and compares what watchers see with what the disk
// saw.
class WatchPropertyTest : public RegistryFixture, public testing::WithParamInterface<int> {
 protected:
  using View = std::map<std::string, Revision>;  // Each pod's revision, by its name.

  WatchPropertyTest() {
    disk_.Observe([this](const ObjectPtr&, const ObjectPtr&) {
      history_[disk_.revision()] = disk_.objects(kinds::kPod);
    });
  }

  Write RandomWrite() {
    const std::string name = absl::StrCat("p", random_.Below(6));
    const Write::Action actions[] = {
        Write::Create{Encode(MakePod(name))},
        Write::Patch{.json = SetLabel("side", random_.Below(2) ? "left" : "right")},
        Write::Bind{absl::StrCat("n", random_.Below(3))},
        Write::Delete{.grace_seconds = random_.Below(2) * 30},
    };
    return {&kinds::kPod, {"default", name}, actions[random_.Below(4)]};
  }

  View ViewAt(Revision revision, const Selection& selection) const {
    View view;
    const auto state = history_.find(revision);
    if (state == history_.end()) return view;
    const Filter filter = Filter::Parse(BuiltInCatalog(), selection).value();
    for (const ObjectPtr& pod : filter.Select(state->second)) {
      view[std::string(pod->name())] = pod->revision();
    }
    return view;
  }

  Random random_{static_cast<uint64_t>(GetParam())};
  std::map<Revision, ObjectTable> history_;
};

INSTANTIATE_TEST_SUITE_P(Seeds, WatchPropertyTest, testing::Range(1, 13));

TEST_P(WatchPropertyTest, AWatchersViewIsAlwaysAPrefixOfHistory) {
  Restart({.history_bytes = 6000});
  struct Follower {
    Selection selection;
    std::unique_ptr<RecordedWatch> watch;
    View view;
    std::optional<Revision> at;  // The revision that `view` shows.
  } followers[] = {{{&kinds::kPod}},
                   {{.kind = &kinds::kPod, .label_selector = "side=left"}},
                   {{.kind = &kinds::kPod, .label_selector = "side in (left,right)"}},
                   {{.kind = &kinds::kPod, .ns = "default", .label_selector = "side!=left"}},
                   {{.kind = &kinds::kPod, .field_selector = "spec.nodeName="}},
                   {{.kind = &kinds::kPod, .nodes = {"n0", "n1"}}}};

  const auto catch_up = [&](Follower& follower) {
    auto& [selection, watch, view, at] = follower;
    if (!watch) watch = Watch({{selection}, at});
    const std::vector<WatchBatch> batches = std::exchange(watch->batches, {});
    for (const WatchBatch& batch : batches) {
      for (const auto& [type, pod] : batch.events) {
        const std::string name(pod->name());
        ASSERT_EQ(view.contains(name), type != WatchEvent::Type::kAdded);
        view.erase(name);
        ASSERT_GT(pod->revision(), at.value_or(0));
        if (type != WatchEvent::Type::kDeleted) view[name] = pod->revision();
      }
      ASSERT_GE(batch.revision, at.value_or(0));
      ASSERT_LE(batch.revision, disk_.revision());
      ASSERT_EQ(view, ViewAt(batch.revision, selection));
      at = batch.revision;
    }
    watch->reading = false;
    watch->stream->Next();
    if (absl::IsOutOfRange(watch->end)) {
      view.clear();
      at.reset();
    }
    if (!watch->end.ok()) watch.reset();
  };

  for (int step = 0; step < 300; ++step) {
    const bool faulty = random_.Below(12) == 0;
    journal_->SetFault(static_cast<MemoryJournal::Fault>(faulty ? random_.Below(5) : 0));
    Send({.writes = {RandomWrite(), RandomWrite()}});
    time_.RunFor(absl::Microseconds(random_.Below(3000)));
    for (Follower& follower : followers) {
      if (random_.Below(4) == 0) catch_up(follower);
    }
  }

  journal_->SetFault(MemoryJournal::Fault::kNone);
  for (int round = 0; round < 5; ++round) {
    time_.RunFor(absl::Seconds(10));
    for (Follower& follower : followers) catch_up(follower);
  }
  EXPECT_GT(history_.size(), 50);
  for (const Follower& follower : followers) EXPECT_EQ(follower.at, disk_.revision());
}

}  // namespace
}  // namespace pinnace::api_server
