#pragma once

#include <initializer_list>
#include <optional>
#include <utility>

#include <absl/status/status.h>
#include <absl/time/time.h>

namespace pinnace::kubelet_agent {

// Tracks the health of one part of a node, from repeated checks. A success counts at once, and a
// failure only after ten seconds with no success. The delay is there because a node that is not
// Ready soon loses its pods, though they run on unharmed while containerd or dnsmasq restarts.
//
//   if (tracker.Record(result, clock.Now())) on_change();
class HealthTracker {
 public:
  static constexpr absl::Duration kFailureTolerance = absl::Seconds(10);

  // Returns nothing until a check has succeeded, or checks have failed for kFailureTolerance.
  const std::optional<absl::Status>& health() const { return health_; }

  // Takes the result of one check, and returns whether health() has changed.
  bool Record(absl::Status result, absl::Time now) {
    if (result.ok()) {
      failing_since_.reset();
    } else {
      failing_since_ = failing_since_.value_or(now);
      if (now - *failing_since_ < kFailureTolerance) return false;
    }
    const bool changed = health_ != result;
    health_ = std::move(result);
    return changed;
  }

 private:
  std::optional<absl::Status> health_;
  std::optional<absl::Time> failing_since_;  // Absent if the last check succeeded.
};

// Returns the first failure among `parts`. If none has failed, returns nothing while the health of
// some part is unknown, and otherwise OK.
inline std::optional<absl::Status> WorstOf(
    std::initializer_list<std::optional<absl::Status>> parts) {
  std::optional<absl::Status> worst = absl::OkStatus();
  for (const std::optional<absl::Status>& part : parts) {
    if (!part) {
      worst.reset();
    } else if (!part->ok()) {
      return part;
    }
  }
  return worst;
}

}  // namespace pinnace::kubelet_agent
