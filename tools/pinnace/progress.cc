#include "tools/pinnace/progress.h"

#include <unistd.h>

#include <iostream>
#include <utility>

#include <absl/time/clock.h>

namespace pinnace::cli {

constexpr char kEraseLine[] = "\r\x1b[K";

Progress::Progress()
    : next_(isatty(STDERR_FILENO) == 1 ? absl::Now() + absl::Milliseconds(500)
                                       : absl::InfiniteFuture()) {}

void Progress::Show(absl::string_view what, size_t done, size_t total) {
  if (absl::Now() < next_) return;
  next_ = absl::Now() + absl::Milliseconds(100);
  shown_ = true;
  std::cerr << kEraseLine << what << ": " << done;
  if (total > 0) std::cerr << " of " << total;
}

void Progress::Clear() {
  if (std::exchange(shown_, false)) std::cerr << kEraseLine;
}

}  // namespace pinnace::cli
