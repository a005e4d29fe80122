#include "tools/pinnace/arguments.h"

#include <algorithm>
#include <cstddef>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/string_view.h>

namespace pinnace::cli {
namespace {

// The short flags that take a value.
constexpr absl::string_view kValueLetters = "cflno";

// Returns whether the word is like "-o=wide".
bool IsShortFlagWithEquals(absl::string_view word) {
  return word.size() >= 3 && word[0] == '-' && absl::StrContains(kValueLetters, word[1]) &&
         word[2] == '=';
}

bool IsFollowedByValue(absl::string_view flag) {
  return flag == "--dir" || flag == "-n" || flag == "--namespace";
}

// Returns the position of the first word that is neither a flag nor the value of one.
size_t FindCommand(const std::vector<std::string>& words) {
  size_t position = 0;
  while (position < words.size() && absl::StartsWith(words[position], "-")) {
    position += IsFollowedByValue(words[position]) ? 2 : 1;
  }
  return position;
}

}  // namespace

std::vector<std::string> TakeRemoteCommand(std::vector<std::string>& words) {
  const size_t position = FindCommand(words);
  const auto dashes = absl::c_find(words, "--");
  if (position >= words.size() || words[position] != "exec" || dashes == words.end()) return {};
  std::vector<std::string> command(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return command;
}

std::vector<std::string> RespellArguments(const std::vector<std::string>& words) {
  std::vector<std::string> result;
  for (const std::string& word : words) {
    if (IsShortFlagWithEquals(word)) {
      result.insert(result.end(), {word.substr(0, 2), word.substr(3)});
    } else if (word == "--dry-run") {
      result.emplace_back("--dry-run=server");
    } else {
      result.push_back(word);
    }
  }
  const size_t position = FindCommand(result);
  if (position >= result.size()) return result;
  const auto command = result.begin() + static_cast<std::ptrdiff_t>(position);
  if (*command == "version") {
    *command = "--version";
  } else if (*command == "help") {
    result.erase(command);
    result.emplace_back("--help");
  } else {
    std::rotate(result.begin(), command, command + 1);  // Moves the command to the front.
  }
  return result;
}

}  // namespace pinnace::cli
