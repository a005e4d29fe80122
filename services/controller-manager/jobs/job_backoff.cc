#include "services/controller-manager/jobs/job_backoff.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "libs/base/backoff.h"

namespace pinnace::controller_manager {
namespace {

constexpr Backoff kJobRetry{absl::Seconds(10), absl::Minutes(10)};

// Returns whether an ended pod has yet to be added to the streak. `streak` is null at the first
// sync.
bool IsNewTo(const FailureStreak* streak, const JobPod& pod) {
  if (streak != nullptr) return pod.tracked && !streak->seen.contains(pod.object->uid());
  // The Job removes the finalizer from a pod that it stops itself, and such a pod does not count as
  // failed.
  const bool stopped_by_job = pod.object->terminating() && !pod.tracked;
  return !stopped_by_job;
}

}  // namespace

FailureStreak NextFailureStreak(const FailureStreak* before, const JobTally& tally) {
  FailureStreak streak;
  std::optional<absl::Time> last_success;
  std::vector<absl::Time> failures;
  for (const JobPod& pod : tally.pods) {
    const bool failed = pod.state == JobPod::State::kFailed;
    if (!failed && pod.state != JobPod::State::kSucceeded) continue;
    if (pod.tracked) streak.seen.emplace(pod.object->uid());
    if (!IsNewTo(before, pod)) continue;
    if (failed) {
      failures.push_back(pod.ended_at);
    } else {
      last_success = std::max(pod.ended_at, last_success.value_or(pod.ended_at));
    }
  }
  // A success ends the earlier streak, and only the failures after it count.
  if (before != nullptr && !last_success) {
    streak.failures = before->failures;
    streak.last_failure = before->last_failure;
  }
  for (const absl::Time failure : failures) {
    if (last_success && failure <= *last_success) continue;
    ++streak.failures;
    streak.last_failure = std::max(streak.last_failure, failure);
  }
  return streak;
}

absl::Time RetryTimeOfJob(const FailureStreak& streak) {
  return streak.last_failure + kJobRetry.After(streak.failures);
}

absl::Time RetryTimeOfIndex(const JobPod& last_failed) {
  const int64_t failures = std::min<int64_t>(last_failed.FailuresOfIndex().total(), INT32_MAX);
  return last_failed.ended_at + kJobRetry.After(static_cast<int>(failures));
}

}  // namespace pinnace::controller_manager
