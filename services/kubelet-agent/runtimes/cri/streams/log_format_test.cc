#include "services/kubelet-agent/runtimes/cri/streams/log_format.h"

#include <algorithm>

#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

namespace pinnace::kubelet_agent {
namespace {

// "@1" stands for the time of second 1.
std::string WithTimes(absl::string_view log) {
  return absl::StrReplaceAll(log, {{"@1", "1970-01-01T00:00:01Z"}, {"@2", "1970-01-01T00:00:02Z"}});
}

TEST(LogPrinterTest, GivesWhatTheContainerWrote) {
  const struct {
    std::string name;
    std::string log;
    LogPrinter::Options options;
    std::string want;
  } cases[] = {
      {"both streams", "@1 stdout F a\n@1 stderr F b\n", {}, "a\nb\n"},
      {"spaces and empty lines", "@1 stdout F  a  b\r\n@1 stdout F \n", {}, " a  b\r\n\n"},
      {"partial lines", "@1 stdout P a\n@1 stdout F b\n@1 stdout P c\n", {}, "ab\nc"},
      {"further tags", "@1 stdout P:x a\n@1 stdout F:x b\n", {}, "ab\n"},
      {"a record still being written", "@1 stdout F a\n@1 stdout F b", {}, "a\n"},
      {"damage",
       "\nnoon stdout F a\ninfinite-future stdout F a\n@1 stdin F a\n@1 stdout F\n@1 stdout F b\n",
       {},
       "b\n"},
      {"an endless record",
       "@1 stdout F " + std::string(kMaxLogRecordBytes, 'a') + "\n@1 stdout F b\n",
       {},
       "b\n"},
      {"since", "@1 stdout F a\n@2 stdout F b\n", {.since = absl::FromUnixSeconds(2)}, "b\n"},
      {"one timestamp for a line, in UTC",
       "1970-01-01T02:00:01.5+02:00 stdout P a\n@2 stdout F b\n",
       {.timestamps = true},
       "1970-01-01T00:00:01.500000000Z ab\n"},
      {"a limit within a line", "@1 stdout F ab\n@1 stdout F cd\n", {.limit_bytes = 4}, "ab\nc"},
      {"a limit within a time", "@1 stdout F a\n", {.timestamps = true, .limit_bytes = 4}, "1970"},
  };
  for (const auto& c : cases) {
    const std::string log = WithTimes(c.log);
    for (const size_t block : {size_t{7}, log.size()}) {
      SCOPED_TRACE(c.name + ", in blocks of " + std::to_string(block));
      LogPrinter printer(c.options);
      std::string output;
      for (size_t at = 0; at < log.size(); at += block) {
        output += printer.Print(log.substr(at, block));
      }
      EXPECT_EQ(output, c.want);
    }
  }
}

TEST(TailFinderTest, CountsTheContainersLines) {
  const std::string long_line(300, 'b');
  const struct {
    std::string name;
    std::string log;
    uint64_t lines;
    std::string want;
  } cases[] = {
      {"an empty log", "", 1, ""},
      {"none", "@1 stdout F a\n", 0, ""},
      {"some", "@1 stdout F a\n@1 stderr F b\n@1 stdout F c\n", 2, "b\nc\n"},
      {"more than there are", "@1 stdout F a\n@1 stdout F b\n", 3, "a\nb\n"},
      {"a line in two records", "@1 stdout F a\n@1 stdout P " + long_line + "\n@1 stdout F c\n", 1,
       long_line + "c\n"},
      {"a last line with no end", "@1 stdout F a\n@1 stdout P b\n@1 stdout P c\n", 1, "bc"},
      {"damage", "@1 stdout F a\n@1 stdout F b\nnoise\n@1 stdout F c", 1, "b\n"},
  };
  for (const auto& c : cases) {
    const std::string log = WithTimes(c.log);
    for (const uint64_t block : {1, 7, 1000}) {
      SCOPED_TRACE(c.name + ", in blocks of " + std::to_string(block));
      TailFinder finder(log.size(), c.lines);
      std::optional<uint64_t> start;
      while (!start) {
        const uint64_t size = std::min(block, finder.position());
        start = finder.Feed(log.substr(finder.position() - size, size));
      }
      EXPECT_EQ(LogPrinter({}).Print(log.substr(*start)), c.want);
    }
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
