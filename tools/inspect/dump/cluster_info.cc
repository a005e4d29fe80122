#include "tools/inspect/dump/cluster_info.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/text/unicode.h"

namespace pinnace::inspect {
namespace {

constexpr absl::string_view kLogStart = "==== START logs for ";
constexpr absl::string_view kLogEnd = "==== END logs for ";

// Returns where the next log begins, or npos. A log begins at the start of a line; inside an
// object, the same words would be indented.
size_t FindLogStart(absl::string_view text, size_t from) {
  size_t at = text.find(kLogStart, from);
  while (at != absl::string_view::npos && at > 0 && text[at - 1] != '\n') {
    at = text.find(kLogStart, at + 1);
  }
  return at;
}

}  // namespace

absl::StatusOr<bool> RemoveLogs(std::string& text, absl::string_view source) {
  if (absl::StartsWith(text, "\xff\xfe") || absl::StartsWith(text, "\xfe\xff")) {
    if (std::optional<std::string> converted = Utf16ToUtf8(text)) text = *std::move(converted);
  }
  const absl::string_view whole = text;
  size_t start = FindLogStart(whole, 0);
  if (start == absl::string_view::npos) return false;

  std::string kept;
  size_t copied = 0;
  while (start != absl::string_view::npos) {
    const size_t subject_start = start + kLogStart.size();
    const absl::string_view subject = absl::StripTrailingAsciiWhitespace(
        whole.substr(subject_start, whole.find('\n', start) - subject_start));
    // The last line of a log need not be complete, so the END marker may be anywhere in a line.
    const std::string end_mark = absl::StrCat(kLogEnd, subject);
    const size_t end = whole.find(end_mark, subject_start + subject.size());
    if (end == absl::string_view::npos) {
      return absl::InvalidArgumentError(absl::StrCat(
          Printable(source), ":", LineAt(whole, start),
          ": this log has no end, so the dump was cut short; take it again, to its end"));
    }
    absl::StrAppend(&kept, whole.substr(copied, start - copied));
    kept.append(std::ranges::count(whole.substr(start, end - start), '\n'), '\n');
    copied = end + end_mark.size();
    start = FindLogStart(whole, copied);
  }
  absl::StrAppend(&kept, whole.substr(copied));
  text = std::move(kept);
  return true;
}

}  // namespace pinnace::inspect
