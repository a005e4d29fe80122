#include "libs/text/unicode.h"

#include <iconv.h>

#include <cstdint>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <boost/nowide/utf/utf.hpp>

namespace pinnace {
namespace {

struct Lookalike {
  absl::string_view text;
  int code_point;
  absl::string_view name;
  absl::string_view replacement;  // Empty for a character that should be removed.
};

constexpr Lookalike kLookalikes[] = {
    {"\u00a0", 0x00a0, "non-breaking space", "an ordinary space"},
    {"\u202f", 0x202f, "non-breaking space", "an ordinary space"},
    {"\u2007", 0x2007, "non-breaking space", "an ordinary space"},
    {"\u2002", 0x2002, "wide space", "an ordinary space"},
    {"\u2003", 0x2003, "wide space", "an ordinary space"},
    {"\u3000", 0x3000, "wide space", "an ordinary space"},
    {"\u2009", 0x2009, "thin space", "an ordinary space"},
    {"\u200b", 0x200b, "zero-width space", ""},
    {"\ufeff", 0xfeff, "byte-order mark", ""},
    {"\u00ad", 0x00ad, "soft hyphen", ""},
    {"\u201c", 0x201c, "curly quote", "a straight one (\")"},
    {"\u201d", 0x201d, "curly quote", "a straight one (\")"},
    {"\u2018", 0x2018, "curly quote", "a straight one (')"},
    {"\u2019", 0x2019, "curly quote", "a straight one (')"},
    {"\u2011", 0x2011, "non-breaking hyphen", "a hyphen (-)"},
    {"\u2013", 0x2013, "dash", "a hyphen (-)"},
    {"\u2014", 0x2014, "dash", "a hyphen (-)"},
    {"\u2212", 0x2212, "minus sign", "a hyphen (-)"},
    {"\uff1a", 0xff1a, "full-width colon", "a colon and a space"},
};

}  // namespace

size_t ValidUtf8Prefix(absl::string_view text) {
  namespace utf = boost::nowide::utf;
  const char* next = text.begin();
  while (next != text.end()) {
    const char* character = next;
    const utf::code_point decoded = utf::utf_traits<char>::decode(next, text.end());
    if (decoded == utf::illegal || decoded == utf::incomplete) return character - text.begin();
  }
  return text.size();
}

std::string ReplaceInvalidUtf8(absl::string_view text) {
  std::string repaired;
  while (true) {
    const size_t valid = ValidUtf8Prefix(text);
    repaired.append(text.data(), valid);
    if (valid == text.size()) return repaired;
    repaired += "\ufffd";
    text.remove_prefix(valid + 1);
  }
}

std::optional<std::string> Utf16ToUtf8(absl::string_view text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  // Two bytes of UTF-16 become at most three of UTF-8.
  std::string utf8(text.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(text.data());
  size_t in_left = text.size();
  char* out = utf8.data();
  size_t out_left = utf8.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  utf8.resize(utf8.size() - out_left);
  return utf8;
}

std::string LookalikeAdvice(absl::string_view text) {
  for (const auto& [character, code_point, name, replacement] : kLookalikes) {
    if (!absl::StrContains(text, character)) continue;
    if (replacement.empty()) {
      return absl::StrFormat("remove the invisible %s (U+%04X)", name, code_point);
    }
    return absl::StrFormat("replace the %s (U+%04X) with %s", name, code_point, replacement);
  }
  return "";
}

int LineAt(absl::string_view text, size_t offset) {
  const absl::string_view before = text.substr(0, offset);
  return 1 + static_cast<int>(absl::c_count(before, '\n'));
}

}  // namespace pinnace
