#include "services/kubelet-agent/runtimes/cri/streams/log_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>

#include "services/kubelet-agent/runtimes/cri/streams/log_files.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr uint64_t kLogBlockBytes = 64 << 10;

}  // namespace

LogReader::LogReader(std::filesystem::path log, const Options& options)
    : log_(std::move(log)), options_(options), printer_(options.printing) {}

absl::Status LogReader::Open() {
  // In the middle of a rotation, the newest file is not `log_`.
  const std::vector<std::filesystem::path> files = ListLogFiles(log_);
  const std::filesystem::path& newest = files.empty() ? log_ : files.back();
  if (absl::Status status = OpenFile(newest); !status.ok()) return status;
  const off_t size = lseek(file_, 0, SEEK_END);
  if (size < 0) return absl::ErrnoToStatus(errno, "cannot read " + log_.string());
  if (!options_.follow) end_ = size;
  if (options_.tail_lines) tail_.emplace(size, *options_.tail_lines);
  return absl::OkStatus();
}

absl::StatusOr<LogReader::Step> LogReader::Next() {
  if (tail_) return SeekTail();
  if (printer_.at_limit()) return Step{Progress::kDone};
  const absl::StatusOr<std::string> block =
      ReadBlock(offset_, std::min(kLogBlockBytes, end_ - offset_));
  if (!block.ok()) return block.status();
  if (block->empty()) return AtEndOfFile();
  offset_ += block->size();
  leaving_file_ = false;
  return Step{Progress::kMore, printer_.Print(*block)};
}

absl::Status LogReader::OpenFile(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  file_ = file;
  close_file_ = Handle([file] { close(file); });
  offset_ = 0;
  return absl::OkStatus();
}

absl::StatusOr<std::string> LogReader::ReadBlock(uint64_t offset, size_t size) const {
  std::string block(size, '\0');
  const ssize_t count = pread(file_, block.data(), size, static_cast<off_t>(offset));
  if (count < 0) return absl::ErrnoToStatus(errno, "cannot read " + log_.string());
  block.resize(count);
  return block;
}

absl::StatusOr<LogReader::Step> LogReader::SeekTail() {
  const uint64_t size = std::min(kLogBlockBytes, tail_->position());
  const absl::StatusOr<std::string> block = ReadBlock(tail_->position() - size, size);
  if (!block.ok()) return block.status();
  if (block->size() < size) return absl::DataLossError(log_.string() + " has been cut short");
  if (const std::optional<uint64_t> start = tail_->Feed(*block)) {
    offset_ = *start;
    tail_.reset();
  }
  return Step{Progress::kMore};
}

absl::StatusOr<LogReader::Step> LogReader::AtEndOfFile() {
  if (!options_.follow) return Step{Progress::kDone};
  const std::optional<std::filesystem::path> next = NextFile();
  if (!next) return Step{Progress::kCaughtUp};
  if (!leaving_file_) {
    leaving_file_ = true;
    return Step{Progress::kRotated};
  }
  leaving_file_ = false;
  if (absl::Status status = OpenFile(*next); !status.ok()) return status;
  // A record that a full disk cut short must not be joined to the next file's first record.
  return Step{Progress::kMore, printer_.Print("\n")};
}

std::optional<std::filesystem::path> LogReader::NextFile() const {
  struct stat own{};

  if (fstat(file_, &own) != 0) return std::nullopt;
  const auto is_own = [&](const std::filesystem::path& path) {
    struct stat other{};
    return stat(path.c_str(), &other) == 0 && other.st_ino == own.st_ino;
  };
  if (is_own(log_)) return std::nullopt;
  const auto is_newer = [&](const std::filesystem::path& path) {
    struct stat other{};
    return stat(path.c_str(), &other) == 0 &&
           absl::TimeFromTimespec(other.st_mtim) >= absl::TimeFromTimespec(own.st_mtim);
  };
  const std::vector<std::filesystem::path> files = ListLogFiles(log_);
  // If rotation has removed the open file, the next is the oldest one that is newer.
  const auto found = absl::c_find_if(files, is_own);
  const auto next = found != files.end() ? found + 1 : absl::c_find_if(files, is_newer);
  if (next == files.end()) return std::nullopt;
  return *next;
}

}  // namespace pinnace::kubelet_agent
