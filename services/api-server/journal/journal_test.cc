// The contract of Journal, run on each implementation, and what is particular to the one
// in memory.

#include "services/api-server/journal/journal.h"

#include <memory>
#include <optional>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "services/api-server/journal/journal_fixture.h"
#include "services/api-server/journal/memory_journal.h"
#include "tests/support/builders.h"

namespace pinnace::api_server {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class JournalContractTest : public JournalFixture, public testing::WithParamInterface<std::string> {
 protected:
  JournalContractTest() { Reopen(); }

  void Reopen() {
    if (GetParam() == "sqlite") {
      OpenSqlite();
    } else if (GetParam() == "etcd") {
      OpenEtcd();
    } else {
      journal_ = std::make_unique<MemoryJournal>(loop_.environment(), disk_, absl::ZeroDuration());
    }
  }

  MemoryDisk disk_;
};

INSTANTIATE_TEST_SUITE_P(Journals, JournalContractTest, testing::Values("sqlite", "etcd", "memory"),
                         [](const auto& info) { return info.param; });

TEST_P(JournalContractTest, StartsEmpty) {
  const JournalState state = Load();
  EXPECT_EQ(state.cluster_id, "");
  EXPECT_EQ(state.revision, 0);
  EXPECT_THAT(state.rows, IsEmpty());
}

TEST_P(JournalContractTest, KeepsTheLastVersionOfEachKeyAcrossARestart) {
  ASSERT_EQ(Commit({{Pod("a", 1)}, {At(2, test::MakeReplicaSet("a", 1))}, {Pod("b", 3)}}),
            Outcome::kDurable);
  ASSERT_EQ(Commit({{At(4, test::MakeNode("a"))},
                    {.object = Pod("a", 5), .replaces = 1},
                    {.object = Pod("b", 6), .removed = true, .replaces = 3}}),
            Outcome::kDurable);
  Reopen();
  EXPECT_THAT(Rows(), ElementsAre("nodes a@4", "pods default/a@5", "replicasets.apps default/a@2"));
  EXPECT_EQ(Load().cluster_id, "cluster-1");
  EXPECT_EQ(Load().revision, 6);
}

TEST_P(JournalContractTest, TakesOneKeyManyTimesInACommit) {
  const ObjectPtr last = Pod("a", 4, 1 << 20);
  ASSERT_EQ(Commit({{Pod("a", 1)},
                    {.object = Pod("a", 2), .replaces = 1},
                    {.object = Pod("a", 3), .removed = true, .replaces = 2},
                    {last}}),
            Outcome::kDurable);
  EXPECT_THAT(Rows(), ElementsAre("pods default/a@4"));
  EXPECT_TRUE(Objects().begin()->second == last->bytes());
}

TEST_P(JournalContractTest, TakesACommitOfAnySize) {
  std::vector<JournalChange> changes = {{Pod("largest", 1, 1536 << 10)}};
  while (changes.size() < 3000) {
    changes.push_back(
        {Pod(absl::StrCat("p", changes.size()), static_cast<Revision>(changes.size()) + 1, 2000)});
  }
  ASSERT_EQ(Commit(changes), Outcome::kDurable);
  Reopen();
  const std::map<std::string, std::string> objects = Objects();
  ASSERT_EQ(objects.size(), changes.size());
  for (const JournalChange& change : changes) {
    EXPECT_TRUE(objects.at("pods " + change.object->key().ToString()) == change.object->bytes());
  }
}

TEST_P(JournalContractTest, ReplacesEverythingAndCarriesOn) {
  ASSERT_EQ(Commit({{Pod("old", 1)}, {Pod("both", 2)}}), Outcome::kDurable);
  ASSERT_EQ(Replace({Pod("both", 1), Pod("new", 2)}, 50), Outcome::kDurable);
  Reopen();
  EXPECT_THAT(Rows(), ElementsAre("pods default/both@1", "pods default/new@2"));
  EXPECT_EQ(Load().cluster_id, "cluster-2");
  EXPECT_EQ(Load().revision, 50);
  ASSERT_EQ(Commit({{.object = Pod("new", 51), .replaces = 2}}), Outcome::kDurable);
  EXPECT_THAT(Rows(), ElementsAre("pods default/both@1", "pods default/new@51"));
}

TEST_P(JournalContractTest, KeepsARowOfAnUnknownKind) {
  const JournalRow widget = {"widgets.example.com", {"", "w"}, At(1, test::MakeNode("w"))->bytes()};
  journal_->Replace({"cluster-1", 1, {widget}}, [this](const CommitResult&) { loop_.Stop(); });
  loop_.Run();
  ASSERT_EQ(Commit({{Pod("a", 2)}}), Outcome::kDurable);
  Reopen();
  EXPECT_THAT(Rows(), ElementsAre("pods default/a@2", "widgets.example.com w@1"));
}

TEST(MemoryJournalTest, ACrashLosesACommitOrItsReply) {
  for (const int crash_at_ms : {1, 7}) {
    VirtualTime time;
    MemoryDisk disk;
    int observed = 0;
    disk.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
      if (before == nullptr && after != nullptr) ++observed;
    });
    auto journal =
        std::make_optional<MemoryJournal>(time.environment(), disk, absl::Milliseconds(10));
    journal->Commit({"cluster-1", 1, {{Pod("a", 1)}}}, [](const CommitResult&) { FAIL(); });
    time.RunFor(absl::Milliseconds(crash_at_ms));
    journal.reset();
    time.RunFor(absl::Seconds(1));
    EXPECT_EQ(disk.Find(kinds::kPod, {"default", "a"}) != nullptr, crash_at_ms == 7);
    EXPECT_EQ(observed, crash_at_ms == 7);
  }
}

}  // namespace
}  // namespace pinnace::api_server
