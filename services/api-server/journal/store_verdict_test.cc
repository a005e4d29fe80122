#include "services/api-server/journal/store_verdict.h"

#include <gmock/gmock.h>

#include "services/api-server/journal/integrity.h"
#include "services/api-server/journal/journal_fixture.h"

namespace pinnace::api_server {
namespace {

JournalRow PodRow(const std::string& name, Revision revision, bool removed = false) {
  return {"pods", {"default", name}, Pod(name, revision)->bytes(), removed};
}

TEST(StoreVerdictTest, FaultsAStoreThatIsDamagedOrBehindItsMark) {
  const struct {
    std::string name;
    StoredState stored;
    Revision mark;
    std::string want;
  } cases[] = {
      {"new", {}, 0, ""},
      {"never marked", {.state = {.revision = 7}}, 0, ""},
      {"at its mark", {.state = {.revision = 7}}, 7, ""},
      {"a crash came before the mark", {.state = {.revision = 8}}, 7, ""},
      {"lost", {}, 1, "db is missing or empty, but it has held a cluster"},
      {"older",
       {.state = {.revision = 6}},
       7,
       "db has gone back in time: it is at revision 6, but it has reached 7 before"},
      {"damaged",
       {.damage = {"nodes a is damaged"}},
       0,
       "db cannot be trusted: nodes a is damaged"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(StoreFault("db", c.stored, {.revision = c.mark}), c.want);
  }
}

TEST(StoreVerdictTest, TellsAnotherClusterFromOneThatWasRestored) {
  const struct {
    std::string name;
    StoreMark found;
    StoreMark mark;
    bool want;
  } cases[] = {
      {"the same", {9, "a"}, {7, "a"}, false},
      {"another, at the mark", {7, "b"}, {7, "a"}, true},
      {"another, ahead", {90'000, "b"}, {7, "a"}, true},
      {"the mark has no id", {9, "b"}, {1, ""}, false},
      {"the mark missed a restore", {7 + kRevisionJump, "b"}, {7, "a"}, false},
      {"an api-server with a lower mark started afresh", {kRevisionJump, "b"}, {7, "a"}, false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(IsAnotherCluster(c.found, c.mark), c.want);
  }
}

TEST(StoreVerdictTest, OffersToAcceptOnlyAStoreThatHasSomethingLeft) {
  const std::string for_empty = StoreAdvice({}, "/c");
  EXPECT_THAT(for_empty, testing::HasSubstr("touch /c/start-afresh"));
  EXPECT_THAT(for_empty, testing::Not(testing::HasSubstr("accept-store")));
  EXPECT_THAT(StoreAdvice({.state = {.rows = {PodRow("a", 1)}}}, "/c"),
              testing::HasSubstr("touch /c/accept-store"));
}

TEST(StoreVerdictTest, FlattensToTheLatestOfEachObject) {
  const struct {
    std::string name;
    JournalState state;
    std::string want;
  } cases[] = {
      {"changed", {.revision = 5, .rows = {PodRow("a", 1)}, .recent = {PodRow("a", 2)}}, "5: a@2"},
      {"removed", {.rows = {PodRow("a", 1)}, .recent = {PodRow("a", 2, /*removed=*/true)}}, "2:"},
      {"made again", {.recent = {PodRow("a", 2, /*removed=*/true), PodRow("a", 3)}}, "3: a@3"},
      {"stored twice", {.rows = {PodRow("a", 4), PodRow("b", 2), PodRow("a", 1)}}, "4: a@4 b@2"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const JournalState flat = Flattened(c.state);
    std::string got = absl::StrCat(flat.revision, ":");
    for (const JournalRow& row : flat.rows) {
      absl::StrAppend(&got, " ", row.key.name, "@", RevisionIn(row.bytes));
    }
    EXPECT_EQ(got, c.want);
    EXPECT_TRUE(flat.recent.empty());
  }
}

// The value is zlib.crc32(struct.pack("<QQ", 7, 3) + b"web") in Python.
TEST(ChecksumTest, IsTheOneThatStoredDataHas) {
  EXPECT_EQ(Checksum().Add(7).Add("web").value(), 3814507878U);
}

}  // namespace
}  // namespace pinnace::api_server
