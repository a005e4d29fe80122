// What is particular to the SQLite journal.

#include "services/api-server/journal/sqlite/sqlite_journal.h"

#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <sqlite3.h>

#include "libs/base/files.h"
#include "libs/contracts/store_mark.h"
#include "services/api-server/journal/journal_fixture.h"
#include "services/api-server/journal/repairable_journal.h"
#include "services/api-server/journal/sqlite/database_files.h"
#include "services/api-server/journal/sqlite/sqlite_format.h"
#include "tests/support/status_matchers.h"

namespace pinnace::api_server {
namespace {

using test::FailsWith;
using test::IsOk;
using test::MakeNode;
using testing::ElementsAre;

constexpr auto kRefusal = absl::StatusCode::kFailedPrecondition;

class SqliteJournalTest : public JournalFixture {
 protected:
  SqliteJournalTest() { OpenSqlite(); }

  void CloseAndExecute(const std::string& sql) {
    journal_.reset();
    sqlite3* connection = nullptr;
    sqlite3_open(file_.c_str(), &connection);
    EXPECT_EQ(sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(connection);
  }

  void CloseAndOverwrite(const std::string& bytes) {
    journal_.reset();
    std::ofstream(file_, std::ios::binary) << bytes;
  }

  std::string CloseAndRead() {
    journal_.reset();
    return ReadFile(file_).value();
  }

  // Reopens the journal with a mark, which the other journals of this fixture do without.
  absl::Status ReopenGuarded() {
    journal_.reset();
    journal_ = OpenSqliteJournal(loop_, folder_, {.guard = {.folder = folder_}}).value();
    return TryLoad().status();
  }

  void StorePods(int count, size_t padding) {
    std::vector<JournalChange> changes;
    for (int i = 1; i <= count; ++i) changes.push_back({Pod(absl::StrCat("p", i), i, padding)});
    ASSERT_EQ(Commit(std::move(changes)), Outcome::kDurable);
  }

  const std::filesystem::path file_ = folder_ / "cluster.db";
};

TEST_F(SqliteJournalTest, LocksItsFolder) {
  EXPECT_THAT(OpenSqliteJournal(loop_, folder_).status(),
              FailsWith(kRefusal, "another api-server"));
}

TEST_F(SqliteJournalTest, SetsANewerFormatAsideOnlyToStartAfresh) {
  CloseAndExecute(absl::StrCat("PRAGMA user_version = ", kSqliteFormat + 1));
  const std::string newer = CloseAndRead();
  ASSERT_THAT(WriteFile(folder_ / kAcceptStoreFile, ""), IsOk());
  EXPECT_THAT(ReopenGuarded(), FailsWith(kRefusal, "newer Pinnace"));
  ASSERT_THAT(WriteFile(folder_ / kStartAfreshFile, ""), IsOk());
  EXPECT_THAT(ReopenGuarded(), IsOk());
  EXPECT_TRUE(ReadFile(folder_ / "cluster.db.refused-1").value() == newer);
}

TEST_F(SqliteJournalTest, AChangedHeaderIsHarmlessOrCanBeOverruled) {
  StorePods(3, 0);
  const std::string sound = CloseAndRead();
  for (size_t offset = 0; offset < 100; ++offset) {
    SCOPED_TRACE(offset);
    std::string damaged = sound;
    damaged[offset] ^= 1;
    CloseAndOverwrite(damaged);
    std::filesystem::remove(folder_ / kSqliteMarkFile);
    ASSERT_THAT(WriteFile(folder_ / kStartAfreshFile, ""), IsOk());
    ASSERT_THAT(ReopenGuarded(), IsOk());
    EXPECT_EQ(Commit({{Pod("next", Load().revision + 1)}}), Outcome::kDurable);
  }
}

TEST_F(SqliteJournalTest, FinishesAReplacementThatACrashInterrupted) {
  StorePods(1, 0);
  const std::string successor = CloseAndRead();
  for (const bool former_was_set_aside : {false, true}) {
    CloseAndOverwrite("the former database");
    if (former_was_set_aside) std::filesystem::remove(file_);
    ASSERT_THAT(WriteFile(folder_ / "cluster.db.next", successor), IsOk());
    ASSERT_THAT(WriteFile(folder_ / kAcceptStoreFile, ""), IsOk());
    ASSERT_THAT(ReopenGuarded(), IsOk());
    EXPECT_THAT(Rows(), ElementsAre("pods default/p1@1"));
    EXPECT_EQ(ReadFile(folder_ / "cluster.db.refused-1").value(), "the former database");
  }
}

TEST_F(SqliteJournalTest, TellsADamagedLogFromATornOne) {
  for (int i = 1; i <= 5; ++i) {
    ASSERT_EQ(Commit({{Pod(absl::StrCat("p", i), i)}}), Outcome::kDurable);
  }
  const std::string log = ReadFile(WalOf(file_)).value();
  const std::string database = ReadFile(file_).value();
  constexpr size_t kFrameHeaderBytes = 24;
  const size_t frame = kFrameHeaderBytes + kSqlitePageBytes;  // Each commit has two frames.
  const auto flipped = [&log](size_t offset) {
    std::string damaged = log;
    damaged[offset] ^= 1;
    return damaged;
  };
  const struct {
    std::string name;
    std::string log;
    bool opens;
  } cases[] = {
      {"sound", log, true},
      {"cut short", log.substr(0, log.size() - 100), true},
      {"the last commit is torn", flipped(log.size() - 100), true},
      {"the last commit is torn before its end", flipped(log.size() - frame - 100), true},
      {"the commit before", flipped(log.size() - 2 * frame - 100), false},
      {"its salt", flipped(log.size() - 3 * frame + 8), false},
      {"the header's page size", flipped(10), false},
      {"the header's salt", flipped(16), false},
      {"a zeroed start", std::string(4096, '\0') + log.substr(4096), false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    CloseAndOverwrite(database);
    std::filesystem::remove(folder_ / kSqliteMarkFile);
    ASSERT_THAT(WriteFile(WalOf(file_), c.log), IsOk());
    if (c.opens) {
      EXPECT_THAT(ReopenGuarded(), IsOk());
      continue;
    }
    EXPECT_THAT(ReopenGuarded(), FailsWith(kRefusal, "cluster.db-wal, is damaged"));
    EXPECT_THAT(TryLoad().status(), FailsWith(kRefusal, "cluster.db-wal, is damaged"));
  }
}

TEST_F(SqliteJournalTest, WritesALostDatabaseAnewFromMemoryAndKeepsUnknownKinds) {
  const std::string widget = At(1, MakeNode("w"))->bytes();
  journal_->Replace({"cluster-1", 1, {{"widgets.example.com", {"", "w"}, widget}}},
                    [this](const CommitResult&) { loop_.Stop(); });
  loop_.Run();
  const ObjectPtr kept = Pod("kept", 2);
  ASSERT_EQ(Commit({{kept}}), Outcome::kDurable);
  std::filesystem::remove_all(folder_);
  EXPECT_EQ(Commit({{Pod("refused", 3)}}), Outcome::kRefused);

  dynamic_cast<RepairableJournal&>(*journal_).RepairFrom(
      [&kept](std::optional<JournalState>& state) {
        state = {"cluster-1", 2, {{"pods", kept->key(), kept->bytes()}}};
      });
  EXPECT_EQ(Commit({{Pod("next", 3)}}), Outcome::kDurable);
  EXPECT_THAT(OpenSqliteJournal(loop_, folder_).status(),
              FailsWith(kRefusal, "another api-server"));
  OpenSqlite();
  EXPECT_THAT(Rows(),
              ElementsAre("pods default/kept@2", "pods default/next@3", "widgets.example.com w@1"));
}

TEST_F(SqliteJournalTest, LeavesAFileThatIsNoDatabaseAlone) {
  const std::string text(5000, 'x');
  CloseAndOverwrite(text);
  EXPECT_THAT(ReopenGuarded(), FailsWith(kRefusal, "file is not a database"));
  EXPECT_EQ(CloseAndRead(), text);
}

TEST_F(SqliteJournalTest, KeepsRowsOfUnknownKinds) {
  const std::string bytes = At(1, MakeNode("w"))->bytes();
  journal_->Replace({"cluster-1", 1, {{"widgets.example.com", {"", "w"}, bytes}}},
                    [this](const CommitResult&) { loop_.Stop(); });
  loop_.Run();
  OpenSqlite();
  ASSERT_EQ(Commit({{Pod("a", 2)}}), Outcome::kDurable);
  EXPECT_THAT(Rows(), ElementsAre("pods default/a@2", "widgets.example.com w@1"));
}

TEST_F(SqliteJournalTest, NamesWhatIsDamaged) {
  StorePods(3, 10);
  const std::string sound = CloseAndRead();
  const struct {
    std::string sql;
    std::string want;
  } cases[] = {
      {"UPDATE objects SET bytes = replace(bytes, 'xx', 'xy') WHERE name = 'p2'",
       "pods default/p2 is damaged"},
      {"UPDATE objects SET bytes = substr(bytes, 2) WHERE name = 'p2'",
       "pods default/p2 is damaged"},
      {"UPDATE objects SET kind = 'nodes' WHERE name = 'p2'", "nodes default/p2 is damaged"},
      {"UPDATE objects SET revision = 9 WHERE name = 'p2'", "pods default/p2 is damaged"},
      {"UPDATE objects SET name = '' WHERE name = 'p2'", "the object of revision 2 is damaged"},
      {"DELETE FROM objects WHERE name != 'p2'", "2 of its 3 objects cannot be found"},
      {"UPDATE cluster SET revision = 4", "its header is damaged"},
      {"DELETE FROM cluster", "its header is damaged"},
      {"PRAGMA user_version = 1", "its header is damaged"},
      {"PRAGMA user_version = 0", "no stamp of a format"},
      {"DROP TABLE objects", "no such table"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.sql);
    CloseAndOverwrite(sound);
    CloseAndExecute(c.sql);
    EXPECT_THAT(ReopenGuarded(), FailsWith(kRefusal, c.want));
  }
}

TEST_F(SqliteJournalTest, NoChangedByteOrZeroedRunIsEverServed) {
  StorePods(40, 700);
  const std::map<std::string, std::string> objects = Objects();
  const std::string sound = CloseAndRead();
  int refusals = 0;
  for (size_t offset = 0; offset < sound.size();
       offset += offset % kSqlitePageBytes < 24 ? 1 : 601) {
    for (const size_t zeros : {0, 4096}) {
      std::string damaged = sound;
      damaged[offset] ^= 4;
      std::fill_n(&damaged[offset], std::min(zeros, sound.size() - offset), '\0');
      CloseAndOverwrite(damaged);
      const bool refused = !ReopenGuarded().ok();
      if (refused) ++refusals;
      ASSERT_TRUE(refused || Objects() == objects) << zeros << " zeros at " << offset;
    }
  }
  EXPECT_GT(refusals, 100);
}

TEST_F(SqliteJournalTest, WithConsentKeepsTheSoundObjectsOnBothSidesOfALostPage) {
  StorePods(40, 700);
  std::string damaged = CloseAndRead();
  const size_t page = damaged.find("p20") / kSqlitePageBytes;
  std::fill_n(&damaged[page * kSqlitePageBytes], kSqlitePageBytes, '\0');
  CloseAndOverwrite(damaged);
  ASSERT_THAT(WriteFile(folder_ / kAcceptStoreFile, ""), IsOk());

  ASSERT_THAT(ReopenGuarded(), IsOk());
  EXPECT_THAT(Rows(), testing::IsSupersetOf({"pods default/p1@1", "pods default/p40@40"}));
  EXPECT_THAT(Rows(), testing::Not(testing::Contains("pods default/p20@20")));
  EXPECT_EQ(Load().revision, 40 + kRevisionJump + 1);  // The pods' Namespace was made.
  EXPECT_NE(Load().cluster_id, "cluster-1");
  EXPECT_TRUE(ReadFile(folder_ / "cluster.db.refused-1").value() == damaged);
  EXPECT_FALSE(std::filesystem::exists(folder_ / kAcceptStoreFile));
}

TEST_F(SqliteJournalTest, AMarkThatAPowerCutLeftBehindOrTornRefusesNothing) {
  StorePods(3, 0);
  ASSERT_THAT(WriteStoreMark(folder_ / kSqliteMarkFile, {2, "cluster-1"}), IsOk());
  const std::string behind = ReadFile(folder_ / kSqliteMarkFile).value();
  std::string changed_digit = behind;
  changed_digit[behind.find("002")] = '1';
  for (const std::string& mark : {std::string(), std::string(99, '\0'), behind, changed_digit}) {
    ASSERT_THAT(WriteFile(folder_ / kSqliteMarkFile, mark), IsOk());
    EXPECT_THAT(ReopenGuarded(), IsOk());
    EXPECT_EQ(ReadStoreMark(folder_ / kSqliteMarkFile).value().revision, 3);
  }
  ASSERT_THAT(WriteFile(folder_ / kSqliteMarkFile, "pinnace-store-mark 2\n3\n"), IsOk());
  EXPECT_THAT(ReopenGuarded(), FailsWith(kRefusal, "newer Pinnace"));
}

TEST_F(SqliteJournalTest, ShrinksAndLeavesNoLogWhenItResigns) {
  StorePods(100, 100 << 10);
  std::vector<JournalChange> removals;
  for (int i = 1; i < 100; ++i) {
    removals.push_back(
        {.object = Pod(absl::StrCat("p", i), 100 + i), .removed = true, .replaces = i});
  }
  ASSERT_EQ(Commit(std::move(removals)), Outcome::kDurable);
  journal_->Resign();
  EXPECT_LT(SizeOfFile(file_), 300 << 10);
  EXPECT_FALSE(std::filesystem::exists(WalOf(file_)));
  OpenSqlite();
  EXPECT_THAT(Rows(), ElementsAre("pods default/p100@100"));
}

TEST_F(SqliteJournalTest, RefusesAWholeCommitWhenFullAndCarriesOn) {
  OpenSqlite({.max_bytes = 256 << 10});
  EXPECT_EQ(Commit({{Pod("small", 1)}, {Pod("large", 2, 1 << 20)}}), Outcome::kRefused);
  EXPECT_EQ(Load().revision, 0);
  EXPECT_EQ(Commit({{Pod("next", 1)}}), Outcome::kDurable);
  EXPECT_THAT(Rows(), ElementsAre("pods default/next@1"));
}

TEST_F(SqliteJournalTest, StaysFlatUnderChurn) {
  // Room for a few times what is live, while twenty times that is written.
  OpenSqlite({.max_bytes = 700 << 10});
  Random random(1);
  std::vector<Revision> stored(200);
  for (Revision revision = 0; revision < 4000;) {
    std::vector<JournalChange> changes;
    while (changes.size() < 200) {
      const size_t pod = random.Below(stored.size());
      ++revision;
      changes.push_back(
          {.object = Pod(absl::StrCat("p", pod), revision, 1000), .replaces = stored[pod]});
      stored[pod] = revision;
    }
    ASSERT_EQ(Commit(std::move(changes)), Outcome::kDurable) << "at " << revision;
  }
}

}  // namespace
}  // namespace pinnace::api_server
