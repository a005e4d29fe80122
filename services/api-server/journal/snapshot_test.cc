#include "services/api-server/journal/snapshot.h"

#include <gmock/gmock.h>

#include "services/api-server/journal/journal_fixture.h"
#include "tests/support/status_matchers.h"

namespace pinnace::test {
namespace {

constexpr auto kBadFile = absl::StatusCode::kInvalidArgument;

TEST(SnapshotTest, RefusesEveryTruncationAndEveryChangedByte) {
  const std::string file = EncodeSnapshot(9, {Pod("a", 4), At(7, MakeNode("n"))});
  const absl::StatusOr<JournalState> state = DecodeSnapshot(file);
  ASSERT_THAT(state.status(), IsOk());
  EXPECT_EQ(state->revision, 9);
  EXPECT_EQ(state->rows.at(0).bytes, Pod("a", 4)->bytes());
  for (size_t i = 0; i < file.size(); ++i) {
    std::string changed = file;
    changed[i] ^= 1;
    EXPECT_FALSE(DecodeSnapshot(changed).ok()) << i;
    EXPECT_FALSE(DecodeSnapshot(file.substr(0, i)).ok()) << i;
  }
}

TEST(SnapshotTest, RefusesANewerFormatAndObjectsThatClash) {
  EXPECT_THAT(DecodeSnapshot("pinnace-snapshot 2\n").status(),
              FailsWith(kBadFile, "newer Pinnace"));
  for (const ObjectPtr& other : {Pod("a", 5), Pod("b", 4), Pod("b", 10)}) {
    EXPECT_THAT(DecodeSnapshot(EncodeSnapshot(9, {Pod("a", 4), other})).status(),
                FailsWith(kBadFile, "damaged object"));
  }
}

}  // namespace
}  // namespace pinnace::test
