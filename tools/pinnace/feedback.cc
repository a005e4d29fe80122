#include "tools/pinnace/feedback.h"

#include <cstddef>
#include <iostream>
#include <memory>
#include <string>

#include "tools/pinnace/progress.h"

namespace pinnace::cli {
namespace {

void ShowWarning(const std::string& warning) { std::cerr << "Warning: " << warning << "\n"; }

local::OnProgress BeginProgressLine(const std::string& what) {
  auto line = std::make_shared<Progress>();
  return [line, what](size_t done, size_t total) { line->Show(what, done, total); };
}

}  // namespace

local::Feedback TerminalFeedback() {
  return {.warn = ShowWarning, .begin_step = BeginProgressLine};
}

}  // namespace pinnace::cli
