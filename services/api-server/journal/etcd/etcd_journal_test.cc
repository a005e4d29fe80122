// What is particular to the etcd journal, against a real etcd.

#include "services/api-server/journal/etcd/etcd_journal.h"

#include <atomic>

#include <absl/functional/function_ref.h>
#include <absl/strings/match.h>
#include <gmock/gmock.h>

#include "libs/base/files.h"
#include "libs/contracts/store_mark.h"
#include "services/api-server/journal/etcd/election.h"
#include "services/api-server/journal/journal_fixture.h"
#include "tests/support/status_matchers.h"

namespace pinnace::api_server {
namespace {

using test::FailsWith;
using test::IsOk;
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
    Change(EtcdTxn().Put(key, value.SerializeAsString()));
  }

  void Change(const EtcdTxn& txn) {
    Etcd etcd(EtcdAddress(), {});
    Await([&] { return etcd.Commit(txn).ok(); });
  }

  std::map<std::string, std::string> Keys(const std::string& prefix) {
    const auto found = Etcd(EtcdAddress(), {}).Range(prefix, prefix + "\xff").value();
    std::map<std::string, std::string> keys;
    for (const etcdserverpb::KeyValue& each : found.kvs()) keys[each.key()] = each.value();
    return keys;
  }

  absl::Status ReopenGuarded() {
    if (journal_) journal_->Resign();
    journal_ = NewEtcdJournal({.guard = {.folder = folder_}});
    return TryLoad().status();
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

  journal_ = std::move(standby);  // The active journal crashes.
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
  // The load waits until the usurper, which sends no heartbeat, has been deposed.
  EXPECT_THAT(Rows(), ElementsAre("pods default/a@1"));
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
  ASSERT_EQ(
      Commit({{Pod("kept", 1)}, {Pod("gone", 2)}, {.object = Pod("gone", 3), .removed = true}}),
      Outcome::kDurable);
  for (Revision revision = 4; revision <= 60; ++revision) {
    ASSERT_EQ(Commit({{Pod("busy", revision, 500 << 10)}}), Outcome::kDurable);
  }
  Await([&] { return StoredBytes() < (6 << 20); });
  OpenEtcd();
  EXPECT_THAT(Rows(), ElementsAre("pods default/busy@60", "pods default/kept@1"));
}

TEST_F(EtcdJournalTest, WhenEtcdIsFullRefusesCommitsAndStillReads) {
  StartEtcd("--quota-backend-bytes=3000000");
  OpenEtcd();
  Revision stored = 0;
  Outcome outcome = Outcome::kDurable;
  while (stored < 1000) {
    outcome = Commit({{Pod("a", stored + 1, 200 << 10)}});
    if (outcome != Outcome::kDurable) break;
    ++stored;
  }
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

TEST_F(EtcdJournalTest, NamesWhatIsDamagedAndCanStartAfresh) {
  OpenEtcd();
  ASSERT_EQ(Replace({Pod("folded", 1, 50), Pod("other", 2)}, 2), Outcome::kDurable);
  ASSERT_EQ(Commit({{Pod("one", 3, 50)}}), Outcome::kDurable);
  ASSERT_EQ(Commit({{Pod("two", 4, 50)}}), Outcome::kDurable);
  std::map<std::string, std::string> sound = Keys("/pinnace/");
  sound.erase("/pinnace/leader");
  const std::string objects = Keys("/pinnace/checkpoints/").begin()->first;
  const std::string first = Keys("/pinnace/log/").begin()->first;
  const std::string last = Keys("/pinnace/log/").rbegin()->first;
  const auto changed = [&](const std::string& key, const std::string& from, const std::string& to) {
    std::string value = sound.at(key);
    return EtcdTxn().Put(key, value.replace(value.find(from), from.size(), to));
  };

  const struct {
    EtcdTxn damage;
    std::string want;
  } cases[] = {
      {changed(objects, "xxxx", "xyxx"), "pods default/folded is damaged"},
      {changed(last, "xxxx", std::string(4, '\0')), "pods default/two is damaged"},
      {changed(first, "xxxx", "xxx"), "pods default/one is damaged"},
      {EtcdTxn().Put(last, ""), "the objects in /pinnace/log/ are not those that were written"},
      {EtcdTxn().Put(first, sound[last]).Put(last, sound[first]), "are not those that were"},
      {EtcdTxn().Delete(first), first + " is missing"},
      {EtcdTxn().Delete(objects), objects + " is missing"},
      {EtcdTxn().Delete("/pinnace/checkpoint"), "/pinnace/log/0000000000000000 is missing"},
      {EtcdTxn().Put("/pinnace/checkpoint", ""), "/pinnace/checkpoint is damaged"},
      {EtcdTxn().Delete("/pinnace/head"), "/pinnace/head is missing or damaged"},
      {changed("/pinnace/head", "cluster-1", "cluster-7"), "/pinnace/head is missing or damaged"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.want);
    EtcdTxn put_back;
    for (const auto& [key, value] : sound) put_back.Put(key, value);
    Change(put_back);
    Change(c.damage);
    std::filesystem::remove(folder_ / kEtcdMarkFile);
    EXPECT_THAT(ReopenGuarded(), FailsWith(absl::StatusCode::kFailedPrecondition, c.want));

    ASSERT_THAT(WriteFile(folder_ / kStartAfreshFile, ""), IsOk());
    EXPECT_THAT(Rows(), testing::IsEmpty());
    ASSERT_EQ(Commit({{Pod("new", 2 * kRevisionJump)}}), Outcome::kDurable);
    EXPECT_THAT(Rows(), ElementsAre("pods default/new@2000000000"));
  }
}

TEST_F(EtcdJournalTest, AcceptingADamagedStoreBringsNoOlderVersionBack) {
  OpenEtcd();
  ASSERT_EQ(Commit({{Pod("a", 1)}, {Pod("b", 2)}}), Outcome::kDurable);
  ASSERT_EQ(Commit({{Pod("a", 3, 50)}}), Outcome::kDurable);
  auto [key, value] = *Keys("/pinnace/log/").rbegin();
  value[value.find("xxxx")] = 'y';
  Change(EtcdTxn().Put(key, value));
  ASSERT_THAT(WriteFile(folder_ / kAcceptStoreFile, ""), IsOk());
  ASSERT_THAT(ReopenGuarded(), IsOk());
  EXPECT_THAT(Rows(), ElementsAre(testing::StartsWith("namespaces default@"), "pods default/b@2"));
}

TEST_F(EtcdJournalTest, AStandbyThatNeverServedRefusesAWipedEtcd) {
  OpenEtcd({.own = {"first:1"}});
  ASSERT_EQ(Commit({{Pod("a", 1)}}), Outcome::kDurable);
  std::unique_ptr<Journal> standby = NewEtcdJournal(
      {.own = {"second:1"}, .upkeep_period = absl::Milliseconds(5), .guard = {.folder = folder_}});
  Await([&] { return ReadStoreMark(folder_ / kEtcdMarkFile).value().revision == 1; });
  journal_ = std::move(standby);
  Change(EtcdTxn().Delete("/pinnace/", "/pinnace0"));
  EXPECT_THAT(TryLoad().status(),
              FailsWith(absl::StatusCode::kFailedPrecondition, "is missing or empty"));
}

TEST_F(EtcdJournalTest, ARequestThatIsTooLargeIsNotBlamedOnTheQuota) {
  StartEtcd("--max-request-bytes=100000");
  OpenEtcd();
  CommitResult result;
  journal_->Commit({"cluster-1", 1, {{Pod("a", 1, 200 << 10)}}}, [&](CommitResult given) {
    result = std::move(given);
    loop_.Stop();
  });
  loop_.Run();
  EXPECT_EQ(result.outcome, Outcome::kRefused);
  EXPECT_THAT(result.problem, testing::HasSubstr("--max-request-bytes"));
  EXPECT_THAT(result.problem, testing::Not(testing::HasSubstr("quota")));
}

TEST_F(EtcdJournalTest, PrefixesKeepClustersApart) {
  OpenEtcd({.url = {.prefix = "/a"}});
  ASSERT_EQ(Commit({{Pod("a", 1)}}), Outcome::kDurable);
  OpenEtcd({.url = {.prefix = "/ab"}});
  EXPECT_EQ(Load().revision, 0);
}

}  // namespace
}  // namespace pinnace::api_server
