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
//   if (verdict.Note(finding, clock.Now())) on_change();
class HealthVerdict {
 public:
  static constexpr absl::Duration kToleratedTrouble = absl::Seconds(10);

  // Nothing until a check has succeeded, or the failures have lasted.
  const std::optional<absl::Status>& get() const { return verdict_; }

  // Returns whether the verdict has changed.
  bool Note(absl::Status finding, absl::Time now) {
    if (finding.ok()) {
      troubled_since_.reset();
    } else {
      troubled_since_ = troubled_since_.value_or(now);
      if (now - *troubled_since_ < kToleratedTrouble) return false;
    }
    const bool changed = verdict_ != finding;
    verdict_ = std::move(finding);
    return changed;
  }

 private:
  std::optional<absl::Status> verdict_;
  std::optional<absl::Time> troubled_since_;
};

// The first failure among `verdicts`. With none, nothing if one of them is not known yet.
inline std::optional<absl::Status> WorstOf(
    std::initializer_list<std::optional<absl::Status>> verdicts) {
  std::optional<absl::Status> worst = absl::OkStatus();
  for (const std::optional<absl::Status>& verdict : verdicts) {
    if (!verdict) {
      worst.reset();
    } else if (!verdict->ok()) {
      return verdict;
    }
  }
  return worst;
}

}  // namespace pinnace::kubelet_agent
