#include "libs/base/text.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

namespace pinnace {
namespace {

bool IsContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// Returns how many insertions, deletions, replacements and swaps of neighbours turn `a` into `b`,
// ignoring case.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::vector<size_t> before_last(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t by_deleting = last[j] + 1;
      const size_t by_inserting = row[j - 1] + 1;
      const size_t by_replacing = last[j - 1] + (same(i, j) ? 0 : 1);
      row[j] = std::min({by_deleting, by_inserting, by_replacing});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

absl::string_view Truncate(absl::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && IsContinuation(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

std::string Printable(absl::string_view text) {
  std::string printable;
  printable.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    // DEL and the control characters above it may appear unescaped in JSON text, so they get
    // escapes that keep such text valid JSON.
    if (byte == 0x7f) {
      printable += "\\u007f";
    } else if (absl::ascii_iscntrl(byte) && byte != '\n' && byte != '\t') {
      absl::StrAppendFormat(&printable, "\\x%02x", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next <= 0x9f) {  // The controls U+0080 to U+009F.
      absl::StrAppendFormat(&printable, "\\u%04x", next);
      ++i;
    } else {
      printable += text[i];
    }
  }
  return printable;
}

std::string QuotedExcerpt(absl::string_view text) {
  constexpr size_t kMaxBytes = 320;
  const absl::string_view excerpt = Truncate(text, kMaxBytes);
  return absl::StrCat("\"", absl::Utf8SafeCEscape(excerpt), excerpt == text ? "" : "…", "\"");
}

std::string JoinFirstNames(absl::Span<const std::string> names, size_t most) {
  const std::string named = absl::StrJoin(names.subspan(0, most), ", ");
  return names.size() > most ? absl::StrCat(named, " and ", names.size() - most, " more") : named;
}

std::optional<absl::string_view> ClosestMatch(absl::string_view word,
                                              absl::Span<const absl::string_view> candidates) {
  std::optional<absl::string_view> closest;
  // One edit is allowed for every three characters, but at least one and at most three.
  const size_t most_edits = std::clamp<size_t>(word.size() / 3, 1, 3);
  size_t to_beat = most_edits + 1;
  for (const absl::string_view candidate : candidates) {
    const auto [shorter, longer] = std::minmax({word.size(), candidate.size()});
    if (longer - shorter >= to_beat) continue;
    if (const size_t distance = EditDistance(word, candidate); distance < to_beat) {
      to_beat = distance;
      closest = candidate;
    }
  }
  return closest;
}

}  // namespace pinnace
