#include "libs/base/subprocess.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace pinnace {
namespace {

absl::StatusOr<std::string> OutputOf(const std::vector<std::string>& command, std::string input) {
  EventLoop loop;
  absl::StatusOr<std::string> result;
  const Handle job =
      RunProgram(loop, command, std::move(input), [&](absl::StatusOr<std::string> output) {
        result = std::move(output);
        loop.Stop();
      });
  loop.Run();
  return result;
}

TEST(SubprocessTest, PassesMoreThanAPipeHolds) {
  const std::string text(1 << 20, 'x');
  EXPECT_EQ(OutputOf({"cat"}, text).value_or(""), text);
}

TEST(SubprocessTest, QuotesTheErrorsOfAProgramThatFails) {
  EXPECT_EQ(OutputOf({"sh", "-c", "echo no >&2; exit 3"}, "").status().message(), "sh failed: no");
}

TEST(SubprocessTest, NamesAProgramThatIsMissing) {
  EXPECT_THAT(std::string(OutputOf({"no-such-program"}, "").status().message()),
              testing::HasSubstr("cannot run no-such-program"));
}

TEST(SubprocessTest, DroppingItEndsTheProgramInSilence) {
  EventLoop loop;
  {
    const Subprocess program(loop, {"cat"}, [](auto) { ADD_FAILURE(); });
  }
  loop.Post([&] { loop.Stop(); });
  loop.Run();
}

}  // namespace
}  // namespace pinnace
