#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "libs/base/executor.h"
#include "services/kubelet-agent/runtimes/cri/streams/log_format.h"

namespace pinnace::kubelet_agent {

// Reads a container's log a block at a time, so that a log of any size takes little memory and
// leaves the loop free in between.
//
// Like the kubelet, the reader begins in the newest file. Without `follow` it ends where that file
// did at Open(). With `follow` it goes on through every later file that rotation has not removed.
class LogReader {
 public:
  struct Options {
    LogPrinter::Options printing;
    std::optional<uint64_t> tail_lines;
    bool follow = false;
  };

  enum class Progress {
    kMore,  // Call Next() again at once.
    // There is a newer file, but the runtime may still write to this one: pause, then go on.
    kRotated,
    kCaughtUp,  // A follower has read all that there is so far.
    kDone,
  };

  struct Step {
    Progress progress = Progress::kMore;
    std::string output;  // May be empty, and always is unless `progress` is kMore.
  };

  LogReader(std::filesystem::path log, const Options& options);

  // Opens the log. It must succeed before Next() is called.
  absl::Status Open();
  absl::StatusOr<Step> Next();

 private:
  absl::Status OpenFile(const std::filesystem::path& path);
  absl::StatusOr<std::string> ReadBlock(uint64_t offset, size_t size) const;
  absl::StatusOr<Step> SeekTail();
  absl::StatusOr<Step> AtEndOfFile();
  // Returns the file that follows the open one, if there is one.
  std::optional<std::filesystem::path> NextFile() const;

  const std::filesystem::path log_;
  const Options options_;
  LogPrinter printer_;
  std::optional<TailFinder> tail_;  // Present until it has found where to start.
  int file_ = -1;
  Handle close_file_;
  uint64_t offset_ = 0;
  uint64_t end_ = UINT64_MAX;  // Where the output ends, for a reader that does not follow.
  bool leaving_file_ = false;  // The last step was kRotated.
};

}  // namespace pinnace::kubelet_agent
