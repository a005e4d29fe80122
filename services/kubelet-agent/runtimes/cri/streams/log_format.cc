#include "services/kubelet-agent/runtimes/cri/streams/log_format.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

namespace pinnace::kubelet_agent {
namespace {

// This much of a record holds its time, stream and tags, and so shows whether it is damaged.
constexpr size_t kMaxLogHeaderBytes = 128;

}  // namespace

std::optional<LogRecord> ParseLogRecord(absl::string_view line) {
  if (line.size() > kMaxLogRecordBytes) return std::nullopt;
  std::array<absl::string_view, 3> fields;
  size_t next = 0;
  for (absl::string_view& field : fields) {
    const size_t space = line.substr(0, kMaxLogHeaderBytes).find(' ', next);
    if (space == absl::string_view::npos) return std::nullopt;
    field = line.substr(next, space - next);
    next = space + 1;
  }
  const auto& [time, stream, tags] = fields;
  if (stream != "stdout" && stream != "stderr") return std::nullopt;
  // ParseTime() would also take words, such as "infinite-future".
  if (time.empty() || !absl::ascii_isdigit(time.front())) return std::nullopt;
  const absl::string_view first_tag = tags.substr(0, tags.find(':'));
  LogRecord record{.partial = first_tag == "P", .text = line.substr(next)};
  if (!absl::ParseTime(absl::RFC3339_full, time, &record.time, nullptr)) return std::nullopt;
  return record;
}

std::string LogPrinter::Print(absl::string_view bytes) {
  std::string output;
  while (!bytes.empty()) {
    const size_t newline = bytes.find('\n');
    // One byte beyond the limit is kept, which is enough to have the record skipped.
    const size_t space = kMaxLogRecordBytes + 1 - unfinished_.size();
    absl::StrAppend(&unfinished_, bytes.substr(0, std::min(newline, space)));
    if (newline == absl::string_view::npos) break;
    PrintRecord(unfinished_, output);
    unfinished_.clear();
    bytes.remove_prefix(newline + 1);
  }
  if (output.size() > room_) output.resize(room_);
  room_ -= output.size();
  return output;
}

void LogPrinter::PrintRecord(absl::string_view line, std::string& output) {
  const std::optional<LogRecord> record = ParseLogRecord(line);
  if (!record || record->time < options_.since) return;
  if (options_.timestamps && !within_line_) {
    output += absl::FormatTime("%Y-%m-%d%ET%H:%M:%E9SZ ", record->time, absl::UTCTimeZone());
  }
  absl::StrAppend(&output, record->text, record->partial ? "" : "\n");
  within_line_ = record->partial;
}

std::optional<uint64_t> TailFinder::Feed(absl::string_view block) {
  position_ -= block.size();
  const std::string joined = absl::StrCat(block, following_);
  absl::string_view rest = joined;
  while (true) {
    const size_t newline = rest.rfind('\n');
    if (newline == absl::string_view::npos) break;
    const uint64_t offset = position_ + newline + 1;
    if (PrecedesTail(offset, rest.substr(newline + 1))) return record_end_;
    record_end_ = offset;
    rest = rest.substr(0, newline);
  }
  if (position_ == 0) return PrecedesTail(0, rest) ? *record_end_ : 0;
  following_ = std::string(rest.substr(0, kMaxLogHeaderBytes));
  return std::nullopt;
}

bool TailFinder::PrecedesTail(uint64_t offset, absl::string_view start) {
  // What follows the last newline is still being written.
  if (!record_end_ || *record_end_ - offset - 1 > kMaxLogRecordBytes) return false;
  const std::optional<LogRecord> record = ParseLogRecord(start);
  if (!record) return false;
  const bool is_last = !seen_record_;
  seen_record_ = true;
  if (record->partial && !is_last) return false;
  if (lines_left_ == 0) return true;
  --lines_left_;
  return false;
}

}  // namespace pinnace::kubelet_agent
