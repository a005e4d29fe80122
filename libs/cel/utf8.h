#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>

// CEL measures and indexes a string in code points, and holds it as UTF-8. Every text given to
// these functions must be valid UTF-8.
//
//   CountCodePoints("née")     // 3
//   OffsetOfCodePoint("née", 2)  // 3
namespace pinnace::cel {

size_t CountCodePoints(absl::string_view text);

// Returns the offset in bytes of the code point at `index`. The index just past the last one gives
// the size of the text, and any other that is out of range gives npos.
size_t OffsetOfCodePoint(absl::string_view text, int64_t index);

// Returns the bytes of the first code point, or an empty view if the text is empty.
absl::string_view FirstCodePoint(absl::string_view text);

void AppendCodePoint(char32_t code_point, std::string& out);

// Returns `text` without Unicode's white space at either end.
absl::string_view TrimSpace(absl::string_view text);

}  // namespace pinnace::cel
