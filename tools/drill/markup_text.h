#pragma once

#include <string>

#include <absl/strings/string_view.h>

namespace pinnace::drill {

// Returns `text` with only characters that both XML and HTML allow. Control characters and
// Unicode's noncharacters are spelled out (\x1b, \uffff), and bytes that are not UTF-8 become
// U+FFFD. Markup is not escaped.
std::string MarkupText(absl::string_view text);

}  // namespace pinnace::drill
