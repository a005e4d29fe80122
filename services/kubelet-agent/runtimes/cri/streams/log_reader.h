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
// Like the kubelet, it begins in the newest file. Without `follow` it ends where that file did at
// Open(). With it, it goes on through every later file that rotation has not yet removed.
class LogReader {
 public:
  struct Options {
    LogPrinter::Options printing;
    std::optional<uint64_t> tail_lines;
    bool follow = false;
  };

  enum class Progress {
    kMore,
    // There is a newer file, but the runtime may have a last word for this one: pause, then go on.
    kRotated,
    kCaughtUp,
    kDone,
  };

  struct Step {
    Progress progress = Progress::kMore;
    std::string output;  // Only with kMore, and not always then.
  };

  LogReader(std::filesystem::path log, const Options& options);

  // Comes first.
  absl::Status Open();
  absl::StatusOr<Step> Next();

 private:
  absl::Status OpenFile(const std::filesystem::path& path);
  absl::StatusOr<std::string> ReadBlock(uint64_t offset, size_t size) const;
  absl::StatusOr<Step> SeekTail();
  absl::StatusOr<Step> AtEndOfFile();
  std::optional<std::filesystem::path> NextFile() const;

  const std::filesystem::path log_;
  const Options options_;
  LogPrinter printer_;
  std::optional<TailFinder> tail_;  // Until it has found the start.
  int file_ = -1;
  Handle close_file_;
  uint64_t offset_ = 0;
  uint64_t end_ = UINT64_MAX;
  bool leaving_file_ = false;  // The last step was kRotated.
};

}  // namespace pinnace::kubelet_agent
