#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

namespace pinnace {

// Returns the length of the longest prefix of `text` that is UTF-8.
size_t ValidUtf8Prefix(absl::string_view text);

// Returns `text` with U+FFFD for each byte that is not part of a UTF-8 character, as Go reads it.
std::string ReplaceInvalidUtf8(absl::string_view text);

// Converts UTF-16 that begins with a byte-order mark to UTF-8. Returns nothing if the text is
// damaged.
std::optional<std::string> Utf16ToUtf8(absl::string_view text);

// Returns advice if `text` holds a character that word processors and web pages put in place of a
// space, a quote or a hyphen: "replace the non-breaking space (U+00A0) with an ordinary space".
// Returns an empty string for any other text.
std::string LookalikeAdvice(absl::string_view text);

// Returns the line, counted from 1, that holds the byte at `offset`.
int LineAt(absl::string_view text, size_t offset);

}  // namespace pinnace
