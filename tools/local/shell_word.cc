#include "tools/local/shell_word.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

namespace pinnace::local {
namespace {

bool NeedsNoQuotes(char character) {
  return absl::ascii_isalnum(character) || character == '/' || character == '.' ||
         character == '-' || character == '_';
}

}  // namespace

std::string ShellWord(const std::string& text) {
  if (absl::c_all_of(text, NeedsNoQuotes)) return text;
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

}  // namespace pinnace::local
