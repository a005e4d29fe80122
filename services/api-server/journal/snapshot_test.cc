#include "services/api-server/journal/snapshot.h"

#include <gmock/gmock.h>
#include <openssl/sha.h>

#include "services/api-server/journal/journal_fixture.h"
#include "services/api-server/journal/records.h"
#include "tests/support/status_matchers.h"

namespace pinnace::api_server {
namespace {

using test::FailsWith;
using test::IsOk;
using test::MakeNode;

constexpr auto kBadFile = absl::StatusCode::kInvalidArgument;

TEST(SnapshotTest, RefusesEveryTruncationAndEveryChangedByte) {
  const std::string file = EncodeSnapshot(9, {Pod("a", 4), At(7, MakeNode("n"))}).value();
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

TEST(SnapshotTest, RefusesANewerFormat) {
  EXPECT_THAT(DecodeSnapshot("pinnace-snapshot 2\n").status(),
              FailsWith(kBadFile, "newer Pinnace"));
}

// Returns a snapshot whose checksum is right, whatever the objects are.
std::string SnapshotMadeByHand(Revision revision, const std::vector<ObjectPtr>& objects) {
  storage::Snapshot snapshot;
  snapshot.set_revision(revision);
  for (const ObjectPtr& object : objects) AddRecord(*snapshot.mutable_records(), *object);
  std::string file = "pinnace-snapshot 1\n" + snapshot.SerializeAsString();
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(file.data()), file.size(), digest);
  return file.append(std::begin(digest), std::end(digest));
}

TEST(SnapshotTest, SavesNothingThatItWouldNotRestore) {
  const std::string whole = Pod("b", 5)->bytes();
  const struct {
    std::string name;
    ObjectPtr other;
  } cases[] = {
      {"the same name", Pod("a", 5)},
      {"the same revision", Pod("b", 4)},
      {"a revision to come", Pod("b", 10)},
      {"cut short", Object::FromBytes(kinds::kPod, whole.substr(0, whole.size() - 1))},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const std::string want = absl::StrCat("damaged object: pods default/", c.other->name());
    EXPECT_THAT(EncodeSnapshot(9, {Pod("a", 4), c.other}).status(),
                FailsWith(absl::StatusCode::kDataLoss, want));
    EXPECT_THAT(DecodeSnapshot(SnapshotMadeByHand(9, {Pod("a", 4), c.other})).status(),
                FailsWith(kBadFile, want));
  }
}

}  // namespace
}  // namespace pinnace::api_server
