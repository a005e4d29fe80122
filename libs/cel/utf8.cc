#include "libs/cel/utf8.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>

namespace pinnace::cel {
namespace {

bool BeginsCodePoint(char byte) { return (byte & 0xC0) != 0x80; }

absl::string_view LastCodePoint(absl::string_view text) {
  size_t start = text.size() - 1;
  while (start > 0 && !BeginsCodePoint(text[start])) --start;
  return text.substr(start);
}

bool IsSpace(absl::string_view code_point) {
  if (code_point.size() == 1) return absl::ascii_isspace(code_point.front());
  static constexpr absl::string_view kSpaces[] = {"\u0085", "\u00a0", "\u1680", "\u2028",
                                                  "\u2029", "\u202f", "\u205f", "\u3000"};
  return (code_point >= "\u2000" && code_point <= "\u200a") ||
         absl::c_linear_search(kSpaces, code_point);
}

}  // namespace

size_t CountCodePoints(absl::string_view text) {
  return static_cast<size_t>(absl::c_count_if(text, BeginsCodePoint));
}

size_t OffsetOfCodePoint(absl::string_view text, int64_t index) {
  int64_t seen = 0;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (!BeginsCodePoint(text[offset])) continue;
    if (seen == index) return offset;
    ++seen;
  }
  return seen == index ? text.size() : absl::string_view::npos;
}

absl::string_view FirstCodePoint(absl::string_view text) {
  size_t length = 1;
  while (length < text.size() && !BeginsCodePoint(text[length])) ++length;
  return text.substr(0, length);
}

void AppendCodePoint(char32_t code_point, std::string& out) {
  int continuations = 0;
  for (const char32_t first_of_longer : {0x80, 0x800, 0x10000}) {
    if (code_point >= first_of_longer) ++continuations;
  }
  static constexpr char32_t kLeadingBits[] = {0x00, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLeadingBits[continuations] | code_point >> (6 * continuations));
  for (int i = continuations - 1; i >= 0; --i) {
    out += static_cast<char>(0x80 | (code_point >> (6 * i) & 0x3F));
  }
}

absl::string_view TrimSpace(absl::string_view text) {
  while (!text.empty() && IsSpace(FirstCodePoint(text))) {
    text.remove_prefix(FirstCodePoint(text).size());
  }
  while (!text.empty() && IsSpace(LastCodePoint(text))) {
    text.remove_suffix(LastCodePoint(text).size());
  }
  return text;
}

}  // namespace pinnace::cel
