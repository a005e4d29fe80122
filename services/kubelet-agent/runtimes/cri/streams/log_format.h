#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

// The format in which a runtime writes a container's output, one record to a line:
//
//   2026-03-01T10:00:00.5Z stdout P the start of a long line, and
//   2026-03-01T10:00:00.6Z stdout F  its end
//
// Both streams share the file. A record that is damaged is skipped, as if it were not there.
namespace pinnace::kubelet_agent {

// A record longer than this counts as damaged, since containerd splits lines at 16 KiB.
inline constexpr size_t kMaxLogRecordBytes = 1 << 20;

struct LogRecord {
  absl::Time time;
  bool partial = false;  // The container's line goes on in a later record.
  absl::string_view text;
};

// Parses a line of the file, without its newline. Returns nothing if the record is damaged.
std::optional<LogRecord> ParseLogRecord(absl::string_view line);

// Turns a log file back into what the container wrote. The file may come in pieces of any size.
class LogPrinter {
 public:
  struct Options {
    absl::Time since = absl::InfinitePast();
    bool timestamps = false;
    uint64_t limit_bytes = UINT64_MAX;  // Timestamps count too.
  };

  explicit LogPrinter(const Options& options) : options_(options), room_(options.limit_bytes) {}

  // Returns the output for the records that `bytes` completes.
  std::string Print(absl::string_view bytes);
  bool at_limit() const { return room_ == 0; }

 private:
  void PrintRecord(absl::string_view line, std::string& output);

  const Options options_;
  uint64_t room_;             // The bytes that may still be printed.
  std::string unfinished_;    // The record so far.
  bool within_line_ = false;  // Whether the last record printed was partial.
};

// Finds where the last lines of a log begin, given its blocks from the end backwards. It counts the
// container's lines, however many records each takes.
class TailFinder {
 public:
  TailFinder(uint64_t file_size, uint64_t lines) : position_(file_size), lines_left_(lines) {}

  // Returns the offset from which the rest of the file has been fed.
  uint64_t position() const { return position_; }
  // Takes the block that ends at position(). Returns the offset of the last lines once it is known,
  // at the latest with the block that begins the file.
  std::optional<uint64_t> Feed(absl::string_view block);

 private:
  // Counts the record that begins at `offset`, and returns whether the tail follows it.
  bool PrecedesTail(uint64_t offset, absl::string_view start);

  uint64_t position_;
  uint64_t lines_left_;
  // The first few bytes after position(), as far as they belong to the same record.
  std::string following_;
  std::optional<uint64_t> record_end_;  // The offset after that record's newline, if it has one.
  bool seen_record_ = false;            // Whether a valid record has been fed.
};

}  // namespace pinnace::kubelet_agent
