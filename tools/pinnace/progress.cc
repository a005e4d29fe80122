#include "tools/pinnace/progress.h"

#include <unistd.h>

#include <iostream>

#include <absl/time/clock.h>

namespace pinnace::cli {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";
constexpr absl::Duration kFirstUpdateDelay = absl::Milliseconds(500);
constexpr absl::Duration kUpdatePeriod = absl::Milliseconds(100);

}  // namespace

Progress::Progress()
    : next_update_(isatty(STDERR_FILENO) == 1 ? absl::Now() + kFirstUpdateDelay
                                              : absl::InfiniteFuture()) {}

void Progress::Show(absl::string_view what, size_t done, size_t total) {
  if (absl::Now() < next_update_) return;
  next_update_ = absl::Now() + kUpdatePeriod;
  shown_ = true;
  std::cerr << kEraseLine << what << ": " << done;
  if (total > 0) std::cerr << " of " << total;
}

void Progress::Clear() {
  if (!shown_) return;
  shown_ = false;
  std::cerr << kEraseLine;
}

}  // namespace pinnace::cli
