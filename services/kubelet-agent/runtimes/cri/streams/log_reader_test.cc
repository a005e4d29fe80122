#include "services/kubelet-agent/runtimes/cri/streams/log_reader.h"

#include <unistd.h>

#include <fstream>

#include <gtest/gtest.h>

#include "services/kubelet-agent/runtimes/cri/streams/log_files.h"
#include "tests/support/status_matchers.h"

namespace pinnace::kubelet_agent {
namespace {

class LogReaderTest : public testing::Test {
 protected:
  LogReaderTest() { std::filesystem::create_directories(folder_); }
  ~LogReaderTest() override { std::filesystem::remove_all(folder_); }

  static void Append(const std::filesystem::path& file, const std::string& line) {
    std::ofstream(file, std::ios::app) << "1970-01-01T00:00:01Z stdout F " << line << "\n";
  }

  // Rotates the log, keeping three files, and returns the rotated file's new name.
  std::filesystem::path Rotate() {
    ++rotations_;
    return RotateLogFile(log_, absl::FromUnixSeconds(rotations_), /*max_files=*/3).value();
  }

  // Returns all that can be read now, with "|" where the reader asks for a pause between two files.
  static std::string ReadOn(LogReader& reader) {
    std::string output;
    while (true) {
      const LogReader::Step step = reader.Next().value();
      if (step.progress == LogReader::Progress::kDone) return output + "done";
      if (step.progress == LogReader::Progress::kCaughtUp) return output;
      output += step.progress == LogReader::Progress::kRotated ? "|" : step.output;
    }
  }

  const std::filesystem::path folder_ = testing::TempDir() + "logs-" + std::to_string(getpid());
  const std::filesystem::path log_ = folder_ / "1.log";
  int rotations_ = 0;
};

TEST_F(LogReaderTest, EndsWhereTheFileDidWhenItWasOpened) {
  Append(log_, "a");
  LogReader reader(log_, {});
  ASSERT_THAT(reader.Open(), test::IsOk());
  Append(log_, "b");
  EXPECT_EQ(ReadOn(reader), "a\ndone");
}

TEST_F(LogReaderTest, ReadsOnlyTheEndOfAHugeFileForItsTail) {
  Append(log_, "a");
  std::filesystem::resize_file(log_, uintmax_t{1} << 32);
  for (const char* line : {"damaged", "b", "c"}) Append(log_, line);
  LogReader reader(log_, {.tail_lines = 1});
  ASSERT_THAT(reader.Open(), test::IsOk());
  EXPECT_EQ(reader.Next().value().output, "");
  EXPECT_EQ(reader.Next().value().output, "c\n");
}

TEST_F(LogReaderTest, FollowsFromTheMiddleOfARotation) {
  Append(log_, "a");
  const std::filesystem::path rotated = Rotate();
  LogReader reader(log_, {.follow = true});
  ASSERT_THAT(reader.Open(), test::IsOk());
  EXPECT_EQ(ReadOn(reader), "a\n");

  Append(log_, "c");
  EXPECT_EQ(reader.Next().value().progress, LogReader::Progress::kRotated);
  Append(rotated, "b");
  EXPECT_EQ(ReadOn(reader), "b\n|c\n");
}

TEST_F(LogReaderTest, ASlowFollowerMissesOnlyTheFilesThatWereRemoved) {
  Append(folder_ / "10.log", "another run");
  Append(log_, "a");
  LogReader reader(log_, {.follow = true});
  ASSERT_THAT(reader.Open(), test::IsOk());
  for (const char* line : {"b", "c", "d", "e"}) {
    Rotate();
    Append(log_, line);
  }
  EXPECT_EQ(ReadOn(reader), "a\n|c\n|d\n|e\n");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
