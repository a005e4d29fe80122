#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>

namespace pinnace {

// Returns at most `max_bytes` from the start of `text`, never ending inside a UTF-8 character.
absl::string_view Truncate(absl::string_view text, size_t max_bytes);

// Returns `text` with control characters other than newline and tab spelled out (\x1b), so that it
// cannot control a terminal.
std::string Printable(absl::string_view text);

// Returns `text` as an error message shows it: in double quotes, escaped, and cut short if it is
// long.
std::string QuotedExcerpt(absl::string_view text);

// Lists the first `most` names and counts the others: "a, b, c and 7 more".
std::string JoinFirstNames(absl::Span<const std::string> names, size_t most);

// Returns the candidate that `word` most likely misspells, or nothing if none is close. The first
// candidate wins a tie.
std::optional<absl::string_view> ClosestMatch(absl::string_view word,
                                              absl::Span<const absl::string_view> candidates);

inline bool IsOneOf(absl::string_view text, std::initializer_list<absl::string_view> choices) {
  return absl::c_linear_search(choices, text);
}

}  // namespace pinnace
