#pragma once

#include <iostream>

#include "libs/base/executor.h"

namespace pinnace::cli {

// Sends all that is printed on std::cout to standard error, until the handle is dropped. A command
// whose output file is standard output uses this to keep its messages out of that file.
inline Handle PrintToStandardError() {
  std::cout.flush();
  std::streambuf* const usual = std::cout.rdbuf(std::cerr.rdbuf());
  return Handle([usual] { std::cout.rdbuf(usual); });
}

}  // namespace pinnace::cli
