#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include <absl/time/time.h>

namespace pinnace {

// Sleeps for `duration` and returns true, or returns false as soon as a stop is requested. Only an
// adapter's own thread may sleep, never a core.
inline bool SleepUnlessStopped(const std::stop_token& stop, absl::Duration duration) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoNanoseconds(duration),
                                         [] { return false; });
  return !stop.stop_requested();
}

}  // namespace pinnace
