#include "tools/pinnace/arguments.h"

#include <algorithm>
#include <cstddef>

#include <absl/strings/match.h>
#include <absl/strings/string_view.h>

namespace pinnace::cli {
namespace {

// The short flags that take a value.
constexpr absl::string_view kValueLetters = "cflno";

bool IsShortFlagWithEquals(absl::string_view word) {
  return word.size() >= 3 && word[0] == '-' && absl::StrContains(kValueLetters, word[1]) &&
         word[2] == '=';
}

// The position of the first word that is neither a flag nor the value of one.
size_t FindCommand(const std::vector<std::string>& words) {
  size_t at = 0;
  while (at < words.size() && absl::StartsWith(words[at], "-")) {
    const std::string& flag = words[at];
    at += flag == "--dir" || flag == "-n" || flag == "--namespace" ? 2 : 1;
  }
  return at;
}

}  // namespace

std::vector<std::string> TakeRemoteCommand(std::vector<std::string>& words) {
  const size_t at = FindCommand(words);
  const auto dashes = std::ranges::find(words, "--");
  if (at >= words.size() || words[at] != "exec" || dashes == words.end()) return {};
  std::vector<std::string> command(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return command;
}

std::vector<std::string> RespellArguments(const std::vector<std::string>& words) {
  std::vector<std::string> result;
  for (const std::string& word : words) {
    if (IsShortFlagWithEquals(word)) {
      result.insert(result.end(), {word.substr(0, 2), word.substr(3)});
    } else {
      result.push_back(word == "--dry-run" ? "--dry-run=server" : word);
    }
  }
  const size_t at = FindCommand(result);
  if (at >= result.size()) return result;
  const auto command = result.begin() + static_cast<std::ptrdiff_t>(at);
  if (*command == "version") {
    *command = "--version";
  } else if (*command == "help") {
    result.erase(command);
    result.emplace_back("--help");
  } else {
    std::rotate(result.begin(), command, command + 1);
  }
  return result;
}

}  // namespace pinnace::cli
