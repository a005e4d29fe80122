#include "services/api-server/grpc/unfinished_saves.h"

#include <gmock/gmock.h>

#include "services/api-server/relay/stalled_reader_budget.h"
#include "tests/support/status_matchers.h"

namespace pinnace::api_server {
namespace {

TEST(UnfinishedSavesTest, GivesTheFileInParts) {
  UnfinishedSaves saves;
  const absl::Time now = absl::UnixEpoch();
  const auto save = saves.Begin("abc", now);
  for (const char* want : {"ab", "c", ""}) EXPECT_EQ(saves.NextPart(*save, 2, now).value(), want);
}

TEST(UnfinishedSavesTest, OnlyOlderStalledSavesMakeWay) {
  UnfinishedSaves saves;
  const std::string file(StalledReaderBudget::kMaxBytes + 1, 'x');
  absl::Time now = absl::UnixEpoch();
  const auto being_read = saves.Begin(file, now);
  const auto older_stalled = saves.Begin(file, now);
  const auto newer_stalled = saves.Begin(file, now);
  now += UnfinishedSaves::kStallTimeout;
  ASSERT_THAT(saves.NextPart(*being_read, 1, now).status(), test::IsOk());

  saves.Begin("new", now);
  EXPECT_THAT(saves.NextPart(*being_read, 1, now).status(), test::IsOk());
  EXPECT_THAT(saves.NextPart(*newer_stalled, 1, now).status(), test::IsOk());
  EXPECT_THAT(saves.NextPart(*older_stalled, 1, now),
              test::FailsWith(absl::StatusCode::kAborted, "save it again"));
}

}  // namespace
}  // namespace pinnace::api_server
