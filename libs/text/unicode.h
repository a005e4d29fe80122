#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

namespace pinnace {

// The length of the longest start of `text` that is UTF-8.
size_t ValidUtf8Prefix(absl::string_view text);

// `text` with U+FFFD for each byte that is no part of a UTF-8 character, as Go reads it.
std::string ReplaceInvalidUtf8(absl::string_view text);

// The UTF-8 for UTF-16 that begins with a byte-order mark. Nothing if it is damaged.
std::optional<std::string> Utf16ToUtf8(absl::string_view text);

// Advice if `text` holds a character that word processors and web pages put in place of a space, a
// quote or a hyphen: "replace the non-breaking space (U+00A0) with an ordinary space". Else empty.
std::string LookalikeAdvice(absl::string_view text);

// The line, from 1, that holds the byte at `offset`.
int LineAt(absl::string_view text, size_t offset);

}  // namespace pinnace
