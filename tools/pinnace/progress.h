#pragma once

#include <cstddef>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

namespace pinnace::cli {

// One line on standard error that says how far a long command has come, and goes when this does.
// It shows only on a terminal, and only once the command has taken half a second.
//
//   Progress progress;
//   progress.Show("Nodes ready", ready, total);
class Progress {
 public:
  Progress();
  ~Progress() { Clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // A `total` of 0 is an unknown one.
  void Show(absl::string_view what, size_t done, size_t total = 0);
  // Before printing anything else.
  void Clear();

 private:
  absl::Time next_;
  bool shown_ = false;
};

}  // namespace pinnace::cli
