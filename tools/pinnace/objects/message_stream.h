#pragma once

#include <iostream>

#include "libs/base/executor.h"

namespace pinnace::cli {

// For a command whose output file is standard output: until the handle is dropped, all that the
// command prints for people goes to standard error.
inline Handle PrintToStandardError() {
  std::cout.flush();
  std::streambuf* const usual = std::cout.rdbuf(std::cerr.rdbuf());
  return Handle([usual] { std::cout.rdbuf(usual); });
}

}  // namespace pinnace::cli
