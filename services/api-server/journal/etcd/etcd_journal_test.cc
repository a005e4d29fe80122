// What is particular to the etcd journal, against a real etcd.

#include "services/api-server/journal/etcd/etcd_journal.h"

#include <atomic>

#include <absl/functional/function_ref.h>
#include <absl/strings/match.h>
#include <gmock/gmock.h>

#include "services/api-server/journal/etcd/election.h"
#include "services/api-server/journal/journal_fixture.h"
#include "tests/support/status_matchers.h"

namespace pinnace::test {
namespace {

using testing::ElementsAre;

class EtcdJournalTest : public JournalFixture {
 protected:
  void Await(absl::FunctionRef<bool()> done) {
    const absl::Time deadline = loop_.Now() + absl::Minutes(1);
    while (!done()) {
      ASSERT_LT(loop_.Now(), deadline);
      const Timer poll = loop_.RunAfter(absl::Milliseconds(10), [this] { loop_.Stop(); });
      loop_.Run();
    }
  }

  void Put(const std::string& key, const Message& value) {
    Etcd etcd(EtcdAddress(), {});
    Await([&] { return etcd.Commit(EtcdTxn().Put(key, value.SerializeAsString())).ok(); });
  }

  size_t StoredBytes() { return Etcd(EtcdAddress(), {}).Range("/", "0").value().ByteSizeLong(); }
};

TEST_F(EtcdJournalTest, AStandbyWaitsAndThenHasEveryCommitAndTheRecentHistory) {
  OpenEtcd({.own = {"first:1"}});
  std::atomic<bool> saw_rival = false;
  std::unique_ptr<Journal> standby =
      NewEtcdJournal({.own = {"second:1"}, .on_rival = [&](const ApiServerAddresses& rival) {
                        if (rival.grpc == "first:1") saw_rival = true;
                      }});
  Await([&] { return saw_rival.load(); });
  EXPECT_THAT(standby->CheckCurrent(), FailsWith(absl::StatusCode::kAborted, "not active"));
  ASSERT_EQ(Commit({{Pod("a", 1)}, {.object = Pod("a", 2), .removed = true, .replaces = 1}}),
            Outcome::kDurable);

  journal_ = std::move(standby);  // The first crashes.
  const JournalState state = Load();
  EXPECT_EQ(state.revision, 2);
  ASSERT_EQ(state.recent.size(), 2);
  EXPECT_TRUE(state.recent[1].removed);
  journal_.reset();
}

TEST_F(EtcdJournalTest, ADeposedLeaderNeitherCommitsNorReads) {
  OpenEtcd();
  ASSERT_EQ(Commit({{Pod("a", 1)}}), Outcome::kDurable);
  storage::Leader usurper;
  usurper.set_term("another");
  Put("/pinnace/leader", usurper);
  EXPECT_EQ(Commit({{Pod("late", 2)}}), Outcome::kUnknown);
  EXPECT_FALSE(journal_->CheckCurrent().ok());
  EXPECT_THAT(Rows(), ElementsAre("pods default/a@1"));  // Once the usurper has proved dead.
}

TEST_F(EtcdJournalTest, WithoutEtcdACommitIsUnknownAndReadsStop) {
  OpenEtcd({.url = {.addresses = absl::StrCat("127.0.0.1:", FreePorts(1)[0], ",")}});
  ASSERT_EQ(Commit({{Pod("a", 1)}}), Outcome::kDurable);
  etcd_.Cancel();
  EXPECT_EQ(Commit({{Pod("b", 2)}}), Outcome::kUnknown);
  EXPECT_FALSE(journal_->CheckCurrent().ok());
  StartEtcd();
  EXPECT_THAT(Rows(), ElementsAre("pods default/a@1"));
}

TEST_F(EtcdJournalTest, StaysFlatUnderChurn) {
  OpenEtcd({.upkeep_period = absl::Milliseconds(5)});
  Revision revision = 0;
  ASSERT_EQ(
      Commit(
          {{Pod("kept", ++revision)}, {Pod("gone", ++revision)}, {Pod("gone", ++revision), true}}),
      Outcome::kDurable);
  while (revision < 60)
    ASSERT_EQ(Commit({{Pod("busy", ++revision, 500 << 10)}}), Outcome::kDurable);
  Await([&] { return StoredBytes() < (6 << 20); });
  OpenEtcd();
  EXPECT_THAT(Rows(), ElementsAre("pods default/busy@60", "pods default/kept@1"));
}

TEST_F(EtcdJournalTest, WhenEtcdIsFullRefusesCommitsAndStillReads) {
  StartEtcd("--quota-backend-bytes=3000000");
  OpenEtcd();
  Revision stored = 0;
  Outcome outcome = Outcome::kDurable;
  while (stored < 1000 &&
         (outcome = Commit({{Pod("a", stored + 1, 200 << 10)}})) == Outcome::kDurable)
    ++stored;
  EXPECT_EQ(outcome, Outcome::kRefused);
  EXPECT_EQ(Replace({Pod("b", 1)}, 5000), Outcome::kRefused);
  EXPECT_THAT(journal_->CheckCurrent(), IsOk());
  EXPECT_THAT(Rows(), ElementsAre(absl::StrCat("pods default/a@", stored)));
}

TEST_F(EtcdJournalTest, LeavesANewerFormatAlone) {
  StartEtcd();
  storage::Leader vacancy;
  vacancy.set_format(kEtcdFormat + 1);
  Put("/pinnace/leader", vacancy);
  journal_ = NewEtcdJournal();
  Await([&] { return absl::StrContains(journal_->CheckCurrent().message(), "newer Pinnace"); });
  EXPECT_EQ(Etcd(EtcdAddress(), {}).Get("/pinnace/leader")->value(), vacancy.SerializeAsString());
}

TEST_F(EtcdJournalTest, PrefixesKeepClustersApart) {
  OpenEtcd({.url = {.prefix = "/a"}});
  ASSERT_EQ(Commit({{Pod("a", 1)}}), Outcome::kDurable);
  OpenEtcd({.url = {.prefix = "/ab"}});
  EXPECT_EQ(Load().revision, 0);
}

}  // namespace
}  // namespace pinnace::test
