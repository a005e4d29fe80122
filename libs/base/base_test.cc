#include <unistd.h>

#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/backoff.h"
#include "libs/base/command_line.h"
#include "libs/base/event_loop.h"
#include "libs/base/files.h"
#include "libs/base/text.h"
#include "libs/base/virtual_time.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using ::testing::ElementsAre;

TEST(VirtualTimeTest, RunsTasksByTimeAndThenInOrder) {
  VirtualTime time;
  std::string order;
  const Timer late = time.RunAfter(absl::Hours(1), [&] { order += "d"; });
  Timer replaced = time.RunAfter(absl::Seconds(1), [&] { order += "!"; });
  replaced = time.RunAfter(absl::Seconds(2), [&] { order += "c"; });
  time.Post([&] { order += "a"; });
  time.Post([&] { order += "b"; });

  time.RunFor(absl::Minutes(59));
  EXPECT_EQ(order, "abc");
  EXPECT_TRUE(time.RunUntil([&] { return order.size() == 4; }, absl::Hours(5)));
  EXPECT_EQ(time.Now() - VirtualTime::kStart, absl::Hours(1));
}

TEST(EventLoopTest, ATimerThatIsDueCanStillBeCancelled) {
  EventLoop loop;
  bool cancelled_ran = false;
  Timer second;
  const Timer first = loop.RunAfter(absl::ZeroDuration(), [&] { second.Cancel(); });
  second = loop.RunAfter(absl::Nanoseconds(1), [&] { cancelled_ran = true; });
  Timer last = loop.RunAfter(absl::Microseconds(1), [&] {
    last.Cancel();
    loop.Stop();
  });
  loop.Run();
  EXPECT_FALSE(cancelled_ran);
}

TEST(EventLoopTest, RunsWhatAnotherThreadPosts) {
  EventLoop loop;
  std::thread::id ran_on;
  const std::jthread other([&] {
    loop.Post([&] {
      ran_on = std::this_thread::get_id();
      loop.Stop();
    });
  });
  loop.Run();
  EXPECT_EQ(ran_on, std::this_thread::get_id());
}

TEST(RandomTest, ASeedFixesTheUuid) {
  EXPECT_EQ(Random(7).Uuid(), Random(7).Uuid());
  EXPECT_NE(Random(7).Uuid(), Random(8).Uuid());
  EXPECT_THAT(Random(7).Uuid(), testing::MatchesRegex("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-"
                                                      "[89ab][0-9a-f]{3}-[0-9a-f]{12}"));
}

TEST(BackoffTest, DoublesUpToTheCeiling) {
  const Backoff backoff{absl::Seconds(1), absl::Seconds(10)};
  EXPECT_EQ(backoff.After(0), absl::ZeroDuration());
  EXPECT_EQ(backoff.After(3), absl::Seconds(4));
  EXPECT_EQ(backoff.After(1000), absl::Seconds(10));
}

TEST(TextTest, TruncateKeepsCharactersWhole) {
  EXPECT_EQ(Truncate("café", 4), "caf");
  EXPECT_EQ(Truncate("café", 5), "café");
}

TEST(TextTest, PrintableDisarmsControlCharacters) {
  EXPECT_EQ(Printable("a\x1b[2J\r\u009b\té\n"), "a\\x1b[2J\\x0d\\u009b\té\n");
  EXPECT_EQ(Printable("\"\x7f\""), R"("\u007f")");
}

TEST(TextTest, ClosestMatchForgivesSlips) {
  const std::vector<absl::string_view> fields = {"replicas", "selector", "name"};
  EXPECT_EQ(ClosestMatch("replcias", fields), "replicas");
  EXPECT_EQ(ClosestMatch("NAME", fields), "name");
  EXPECT_EQ(ClosestMatch("image", fields), std::nullopt);
}

TEST(FilesTest, WritesReadsAndLocks) {
  const std::filesystem::path folder = testing::TempDir() + "files-" + std::to_string(getpid());
  ASSERT_THAT(WriteFile(folder / "secret", "text", 0600), test::IsOk());
  EXPECT_EQ(*ReadFile(folder / "secret"), "text");
  EXPECT_EQ(std::filesystem::status(folder / "secret").permissions(), std::filesystem::perms(0600));
  EXPECT_THAT(ReadFile(folder / "none"), test::FailsWith(absl::StatusCode::kNotFound, "none"));

  absl::StatusOr<Handle> lock = LockFile(folder / "lock", WhenLocked::kFail);
  ASSERT_THAT(lock, test::IsOk());
  EXPECT_FALSE(LockFile(folder / "lock", WhenLocked::kFail).ok());
  lock->Cancel();
  EXPECT_THAT(LockFile(folder / "lock", WhenLocked::kFail), test::IsOk());
  std::filesystem::remove_all(folder);
}

TEST(CommandLineTest, RunsTheInnermostCommand) {
  Command program("tool", "");
  std::string dir;
  program.Option("--dir", dir, "");
  program.ShareOptionsWithSubcommands();
  Command add = program.Subcommand("node", "").Subcommand("add", "");
  std::vector<std::string> labels;
  std::vector<std::string> names;
  std::optional<absl::Duration> wait;
  add.Option("--label", labels, "");
  add.Option("--wait", wait, "");
  add.Option("names", names, "");
  add.OnRun([] { return absl::InternalError(""); });

  const std::vector<const char*> argv = {"tool", "node",   "add",   "--label", "a=b", "x",
                                         "y",    "--wait", "1m30s", "--dir",   "d"};
  EXPECT_EQ(program.Main(static_cast<int>(argv.size()), argv.data()), 1);
  EXPECT_THAT(labels, ElementsAre("a=b"));
  EXPECT_THAT(names, ElementsAre("x", "y"));
  EXPECT_EQ(wait, absl::Seconds(90));
  EXPECT_EQ(dir, "d");
}

}  // namespace
}  // namespace pinnace
