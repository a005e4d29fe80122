#pragma once

#include <string>

namespace pinnace::local {

// Returns `text`, in quotes if a shell would not otherwise take it for one word.
std::string ShellWord(const std::string& text);

}  // namespace pinnace::local
