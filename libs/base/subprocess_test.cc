#include "libs/base/subprocess.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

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
  // The program inherits the write end of this pipe, which therefore stays open while it lives.
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const auto [read_end, write_end] = ends;
  char byte = 0;

  EventLoop loop;
  {
    const Subprocess program(loop, {"sleep", "600"}, [](auto) { ADD_FAILURE(); });
    close(write_end);
    EXPECT_EQ(read(read_end, &byte, 1), -1) << "the program should be running";
  }
  EXPECT_EQ(read(read_end, &byte, 1), 0) << "the program should have ended";
  close(read_end);

  loop.Post([&] { loop.Stop(); });
  loop.Run();
}

TEST(SubprocessTest, ADroppedProgramNeverSeesTheEndOfItsInput) {
  for (int round = 0; round < 200; ++round) {
    // The program writes "w" to this pipe before it waits for input, and "e" if the input ends.
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const auto [read_end, write_end] = ends;
    constexpr char kScript[] = R"(exec >"/dev/fd/$0"; printf w; read -r _; printf e)";
    char byte = 0;

    EventLoop loop;
    {
      const Subprocess program(loop, {"sh", "-c", kScript, std::to_string(write_end)}, [](auto) {});
      close(write_end);
      ASSERT_EQ(read(read_end, &byte, 1), 1);
    }
    ASSERT_EQ(read(read_end, &byte, 1), 0) << "in round " << round;
    close(read_end);
  }
}

}  // namespace
}  // namespace pinnace
