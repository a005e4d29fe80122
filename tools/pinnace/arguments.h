#pragma once

#include <string>
#include <vector>

namespace pinnace::cli {

// If `words` is an `exec` command, removes `--` and the words after it, and returns those words.
// The flag parser would not leave them as they are: it takes "[ -f x ]" for a list.
std::vector<std::string> TakeRemoteCommand(std::vector<std::string>& words);

// Rewrites the spellings that kubectl accepts, but the flag parser does not, into spellings that
// the parser accepts:
//
//   -o=wide            -o wide
//   -n shop get pods   get -n shop pods
//   --dry-run          --dry-run=server
//   help get           get --help
//   version            --version
//
// `words` does not include the program's name.
std::vector<std::string> RespellArguments(const std::vector<std::string>& words);

}  // namespace pinnace::cli
