#include "tools/drill/markup_text.h"

#include <cstdint>

#include <absl/strings/str_format.h>
#include <boost/locale/utf.hpp>

#include "libs/base/text.h"
#include "libs/text/unicode.h"

namespace pinnace::drill {
namespace {

// Unicode's noncharacters are U+FDD0 to U+FDEF, and the last two code points of each plane.
bool IsNoncharacter(uint32_t code_point) {
  return (code_point >= 0xfdd0 && code_point <= 0xfdef) || (code_point & 0xfffe) == 0xfffe;
}

}  // namespace

std::string MarkupText(absl::string_view text) {
  const std::string printable = Printable(ReplaceInvalidUtf8(text));
  std::string allowed;
  for (auto next = printable.begin(); next != printable.end();) {
    const auto start = next;
    const uint32_t code_point = boost::locale::utf::utf_traits<char>::decode_valid(next);
    if (!IsNoncharacter(code_point)) {
      allowed.append(start, next);
    } else if (code_point <= 0xffff) {
      absl::StrAppendFormat(&allowed, "\\u%04x", code_point);
    } else {
      absl::StrAppendFormat(&allowed, "\\U%08x", code_point);
    }
  }
  return allowed;
}

}  // namespace pinnace::drill
