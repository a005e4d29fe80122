#include "tools/inspect/dump/cluster_info.h"

#include <string>

#include <gtest/gtest.h>

namespace pinnace::inspect {
namespace {

TEST(RemoveLogsTest, LeavesTheObjectsOnTheirLines) {
  const std::string start = "==== START logs for container c of pod a/b ====";
  const std::string end = "==== END logs for container c of pod a/b ====";
  const struct {
    std::string name;
    std::string text;
    std::string want;
  } cases[] = {
      {"no log", "{}\n{}\n", "{}\n{}\n"},
      {"an empty log", "{}\n" + start + "\n" + end + "\n{}\n", "{}\n\n\n{}\n"},
      {"a log of objects", start + "\n{}\n---\n" + end + "\n", "\n\n\n\n"},
      {"no newline at a log's end", start + "\n{ cut" + end + "\n{}", "\n\n{}"},
      {"CRLF", start + "\r\nx\r\n" + end + "\r\n{}", "\n\n\r\n{}"},
      {"another log's end in a log", start + "\n==== END logs for x ====\n" + end, "\n\n"},
      {"the words in an object", "data:\n  " + start + "\n", "data:\n  " + start + "\n"},
      {"cut short", "{}\n" + start + "\nx",
       "dump:2: this log has no end, so the dump was cut short; take it again, to its end"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    std::string text = row.text;
    const absl::StatusOr<bool> had_logs = RemoveLogs(text, "dump");
    EXPECT_EQ(had_logs.ok() ? text : std::string(had_logs.status().message()), row.want);
    EXPECT_EQ(had_logs.value_or(false), text != row.text);
  }
}

}  // namespace
}  // namespace pinnace::inspect
