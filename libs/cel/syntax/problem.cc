#include "libs/cel/syntax/problem.h"

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/cel/utf8.h"
#include "libs/text/unicode.h"

namespace pinnace::cel {

void Problem::Report(size_t offset, absl::string_view message) {
  if (found()) return;
  constexpr size_t kMaxMessageBytes = 500;
  offset_ = offset;
  message_ = std::string(Truncate(message, kMaxMessageBytes));
}

absl::Status Problem::ToStatus(absl::string_view source) const {
  source = source.substr(0, ValidUtf8Prefix(source));
  absl::string_view before = source.substr(0, offset_);
  absl::string_view after = source.substr(before.size());
  before.remove_prefix(before.rfind('\n') + 1);  // With no line break, this removes nothing.
  after = after.substr(0, after.find('\n'));
  const size_t column = CountCodePoints(before);

  constexpr size_t kMaxShown = 80;  // The code points that are shown on each side of the mistake.
  if (column > kMaxShown) {
    before.remove_prefix(OffsetOfCodePoint(before, static_cast<int64_t>(column - kMaxShown)));
  }
  after = after.substr(0, OffsetOfCodePoint(after, kMaxShown));
  const std::string place = absl::StrCat("<input>:", LineAt(source, offset_), ":", column + 1);
  const std::string dots(CountCodePoints(before), '.');
  return absl::InvalidArgumentError(
      absl::StrCat("ERROR: ", place, ": ", message_, "\n | ", before, after, "\n | ", dots, "^"));
}

}  // namespace pinnace::cel
