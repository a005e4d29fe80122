#pragma once

#include <initializer_list>
#include <optional>
#include <utility>

#include <absl/status/status.h>
#include <absl/time/time.h>

namespace pinnace::kubelet_agent {

// Turns repeated checks of one part of a node into a verdict on it. A success counts at once, and a
// failure only after ten seconds with no success. A node that is not Ready soon loses its pods, and
// they run on unharmed while containerd or dnsmasq restarts.
//
//   if (verdict.Record(finding, clock.Now())) on_change();
class HealthTracker {
 public:
  static constexpr absl::Duration kFailureTolerance = absl::Seconds(10);

  // Nothing until a check has succeeded, or the failures have lasted.
  const std::optional<absl::Status>& health() const { return health_; }

  // Returns whether the verdict has changed.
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
  std::optional<absl::Time> failing_since_;
};

// The first failure among `parts`. With none, nothing if one of them is not known yet.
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
