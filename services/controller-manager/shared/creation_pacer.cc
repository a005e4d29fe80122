#include "services/controller-manager/shared/creation_pacer.h"

#include <algorithm>

#include "libs/base/backoff.h"
#include "libs/views/pod_status.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {
namespace {

constexpr absl::Duration kEarlyFailureAge = absl::Minutes(1);
constexpr absl::Duration kForgetFailuresAfter = absl::Minutes(5);
constexpr int kFreeRounds = 2;
constexpr Backoff kFailureBackoff{absl::Seconds(1), absl::Minutes(1)};
constexpr Backoff kRefusalBackoff{absl::Milliseconds(100), absl::Minutes(1)};

}  // namespace

bool IsEarlyFailure(const Object& before, const Object* after, absl::Time now) {
  if (now - before.created() > kEarlyFailureAge) return false;
  const Object& last = after != nullptr ? *after : before;
  if (HasEnded(last)) return true;
  const bool lost_with_node = PhaseOf(before) == kRunning && !IsPodReady(before);
  return !lost_with_node && DisruptionReasonOf(last) == kDeletionByTaintManager;
}

CreationPacer::Allowance CreationPacer::Allow(absl::Time now) const {
  const bool failing = FailureDelay(now) > absl::ZeroDuration();
  const absl::Time next = failing ? std::max(next_probe_, next_batch_) : next_probe_;
  if (now < next) return {.pods = 0, .wait = next - now};
  if (refusals_ > 0) return {.pods = 1};
  return {.pods = failing ? batch_size_ : kMaxBurst};
}

void CreationPacer::OnCreating(absl::Time now) {
  next_batch_ = now + FailureDelay(now);
  batch_size_ = std::min(2 * batch_size_, kMaxBurst);
}

void CreationPacer::OnAccepted() {
  refusals_ = 0;
  next_probe_ = absl::InfinitePast();
}

void CreationPacer::OnRefused(absl::Time now) {
  ++refusals_;
  next_probe_ = now + kRefusalBackoff.After(refusals_);
}

void CreationPacer::OnPodReady(int round) {
  if (round == round_) next_batch_ = absl::InfinitePast();
}

void CreationPacer::OnPodFailed(int round, absl::Time now) {
  if (round != round_) return;
  if (now - last_failure_ > kForgetFailuresAfter) failed_rounds_ = 0;
  ++round_;
  ++failed_rounds_;
  last_failure_ = now;
  batch_size_ = 1;
  next_batch_ = now + FailureDelay(now);
}

void CreationPacer::Reset() {
  OnAccepted();
  ++round_;
  failed_rounds_ = 0;
}

absl::Duration CreationPacer::FailureDelay(absl::Time now) const {
  if (now - last_failure_ > kForgetFailuresAfter) return absl::ZeroDuration();
  return kFailureBackoff.After(failed_rounds_ - kFreeRounds);
}

}  // namespace pinnace::controller_manager
