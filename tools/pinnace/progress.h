#pragma once

#include <cstddef>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

namespace pinnace::cli {

// One line on standard error that says how far a long step has come. The line shows only on a
// terminal, and only once the step has taken half a second. The destructor erases it.
//
//   Progress progress;
//   progress.Show("Nodes ready", ready, total);
class Progress {
 public:
  Progress();
  ~Progress() { Clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Shows "`what`: `done` of `total`". A `total` of 0 is unknown, and is left out.
  void Show(absl::string_view what, size_t done, size_t total = 0);
  // Erases the line. Call it before printing anything else.
  void Clear();

 private:
  absl::Time next_update_;  // Show() does nothing before this time.
  bool shown_ = false;      // Whether the line is on the terminal now.
};

}  // namespace pinnace::cli
