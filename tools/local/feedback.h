#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace pinnace::local {

// The unit in which steps count bytes.
inline constexpr size_t kBytesPerMiB = size_t{1} << 20;

// Receives the progress of one long step. `total` is 0 if the total is unknown.
using OnProgress = std::function<void(size_t done, size_t total)>;

// How a long call keeps its caller informed, since the libraries print nothing. The defaults
// discard everything.
//
//   const OnProgress on_progress = feedback.begin_step("Nodes ready");
//   on_progress(ready, total);
struct Feedback {
  // Gets each warning as a whole sentence.
  std::function<void(const std::string& warning)> warn = [](const std::string&) {};

  // Begins a step that counts `what`. The step ends when the function that this returns is
  // destroyed.
  std::function<OnProgress(const std::string& what)> begin_step = [](const std::string&) {
    return [](size_t, size_t) {};
  };
};

}  // namespace pinnace::local
