#include "services/controller-manager/jobs/job_tally.h"

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>

#include "libs/api/pod_phase.h"

namespace pinnace {
namespace {

using State = JobPod::State;
using Ruling = JobPod::Ruling;
using Uids = absl::flat_hash_set<absl::string_view>;

Uids NotedIn(const v1::JobStatus& status) {
  const v1::UncountedTerminatedPods& noted = status.uncounted_terminated_pods();
  Uids uids(noted.succeeded().begin(), noted.succeeded().end());
  uids.insert(noted.failed().begin(), noted.failed().end());
  return uids;
}

IndexSet StoredIndexes(const std::string& text, const v1::JobSpec& spec) {
  IndexSet indexes = IndexSet::Parse(text).value_or(IndexSet());
  indexes.KeepBelow(spec.completions());
  return indexes;
}

void TallyRetries(const v1::JobSpec& spec, JobTally& tally) {
  for (const JobPod& pod : tally.pods) {
    if (!pod.index || !pod.tracked || pod.state != State::kFailed ||
        tally.completed.Contains(*pod.index))
      continue;
    if (pod.ruling == Ruling::kFailIndex ||
        pod.FailuresOfIndex() > spec.backoff_limit_per_index()) {
      tally.given_up.Add(*pod.index);
    }
    const JobPod*& last = tally.awaiting_retry[*pod.index];
    if (last == nullptr || std::pair(pod.FailuresOfIndex(), pod.ended_at) >
                               std::pair(last->FailuresOfIndex(), last->ended_at))
      last = &pod;
  }
  for (const JobPod* pod : tally.active) tally.awaiting_retry.erase(pod->index.value_or(-1));
  std::erase_if(tally.awaiting_retry,
                [&](const auto& each) { return tally.IsSettled(each.first); });
}

// Removes the uids of pods that are no longer tracked, and says how many there were.
int TakeUntracked(google::protobuf::RepeatedPtrField<std::string>& uids, const Uids& tracked) {
  const int before = uids.size();
  uids.erase(std::remove_if(uids.begin(), uids.end(),
                            [&](const std::string& uid) { return !tracked.contains(uid); }),
             uids.end());
  return before - uids.size();
}

}  // namespace

JobTally JobTally::Of(const v1::Job& job, const std::vector<ObjectPtr>& pods) {
  const v1::JobSpec& spec = job.spec();
  const v1::JobStatus& status = job.status();
  JobTally tally{
      .succeeded = status.succeeded() + status.uncounted_terminated_pods().succeeded_size(),
      .failed = status.failed() + status.uncounted_terminated_pods().failed_size(),
      .completed = StoredIndexes(status.completed_indexes(), spec),
      .given_up = StoredIndexes(status.failed_indexes(), spec)};
  // The successes that are done with matter only for when they came, and so only after a failure.
  const auto is_history = [&](const ObjectPtr& pod) {
    return status.failed() == 0 && PhaseOf(*pod) == kSucceeded &&
           !pod->HasFinalizer(kJobTrackingFinalizer);
  };
  for (const ObjectPtr& pod : pods) {
    if (!is_history(pod)) tally.pods.push_back(JobPod::Of(pod, spec));
  }
  const Uids noted = NotedIn(status);
  for (const JobPod& pod : tally.pods) {
    if (pod.state == State::kActive) tally.active.push_back(&pod);
    if (pod.object->terminating() && !HasEnded(*pod.object)) ++tally.terminating;
    if (!pod.tracked || noted.contains(pod.object->uid())) continue;
    if (pod.state == State::kFailed && pod.ruling != Ruling::kIgnore) ++tally.failed;
    if (pod.state != State::kSucceeded) continue;
    ++tally.succeeded;
    if (pod.index && !tally.given_up.Contains(*pod.index)) tally.completed.Add(*pod.index);
  }
  if (IsIndexed(spec)) tally.succeeded = tally.completed.size();
  if (spec.has_backoff_limit_per_index()) TallyRetries(spec, tally);
  return tally;
}

bool PlanCounting(const v1::Job& job, const JobTally& tally, bool over, v1::JobStatus& status,
                  WorkloadPlan& plan) {
  const v1::JobSpec& spec = job.spec();
  const Uids noted = NotedIn(job.status());
  const IndexSet stored_completed = StoredIndexes(job.status().completed_indexes(), spec);
  v1::UncountedTerminatedPods& uncounted = *status.mutable_uncounted_terminated_pods();
  Uids tracked;
  for (const JobPod& pod : tally.pods) {
    if (!pod.tracked) continue;
    const std::string uid(pod.object->uid());
    tracked.insert(pod.object->uid());
    const auto retry = tally.awaiting_retry.find(pod.index.value_or(-1));
    const bool held = !over && retry != tally.awaiting_retry.end() && retry->second == &pod;
    if (pod.state == State::kActive || pod.state == State::kLeaving || held) continue;

    const bool by_index = pod.state == State::kSucceeded && IsIndexed(spec);
    const bool index_stored =
        !pod.index || stored_completed.Contains(*pod.index) || tally.given_up.Contains(*pod.index);
    if (noted.contains(uid) || (by_index ? index_stored : pod.ruling == Ruling::kIgnore)) {
      plan.Add(ToUntrack(*pod.object));
    } else if (!by_index && uncounted.succeeded_size() + uncounted.failed_size() < kMaxBurst) {
      pod.state == State::kSucceeded ? uncounted.add_succeeded(uid) : uncounted.add_failed(uid);
    }
  }
  status.set_succeeded(status.succeeded() + TakeUntracked(*uncounted.mutable_succeeded(), tracked));
  status.set_failed(status.failed() + TakeUntracked(*uncounted.mutable_failed(), tracked));
  if (IsIndexed(spec)) {
    status.set_succeeded(tally.completed.size());
    status.set_completed_indexes(tally.completed.ToString());
  }
  if (spec.has_backoff_limit_per_index()) status.set_failed_indexes(tally.given_up.ToString());
  return tracked.empty();
}

}  // namespace pinnace
