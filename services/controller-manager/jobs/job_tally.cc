#include "services/controller-manager/jobs/job_tally.h"

#include <algorithm>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"

namespace pinnace::controller_manager {
namespace {

using Uids = absl::flat_hash_set<absl::string_view>;

Uids UncountedUidsOf(const v1::JobStatus& status) {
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

JobTally::Declared DeclaredOutcomeOf(const v1::JobStatus& status) {
  if (IsConditionTrue(status.conditions(), kJobSuccessCriteriaMet)) {
    return JobTally::Declared::kSuccessCriteriaMet;
  }
  if (IsConditionTrue(status.conditions(), kJobFailureTarget)) {
    return JobTally::Declared::kFailureTarget;
  }
  return JobTally::Declared::kNothing;
}

// Reads the pods that a plan needs. A succeeded pod that has been counted matters only for the time
// of its success, which ends a back-off. So unless a pod has failed, the many such pods of a long
// Job are not parsed.
std::vector<JobPod> PodsThatMatter(const std::vector<ObjectPtr>& objects, const v1::JobSpec& spec) {
  const bool any_failed =
      absl::c_any_of(objects, [](const ObjectPtr& pod) { return PhaseOf(*pod) == kFailed; });
  std::vector<JobPod> pods;
  for (const ObjectPtr& object : objects) {
    const bool counted_success =
        PhaseOf(*object) == kSucceeded && !object->HasFinalizer(kJobTrackingFinalizer);
    if (any_failed || !counted_success) pods.push_back(JobPod::Of(object, spec));
  }
  return pods;
}

// Returns whether the pod's failure would add to status.failed.
bool FailureCounts(const JobPod& pod, const v1::JobSpec& spec) {
  if (IsIndexed(spec) && !pod.index) return false;
  return pod.action != JobPod::Action::kIgnore;
}

bool FailedLater(const JobPod& a, const JobPod& b) {
  return std::pair(a.earlier_failures.total(), a.ended_at) >
         std::pair(b.earlier_failures.total(), b.ended_at);
}

// Finds the indexes that have failed for good, and those that are owed another pod.
void TallyIndexFailures(const v1::JobSpec& spec, JobTally& tally) {
  for (const JobPod& pod : tally.pods) {
    if (!pod.index || !pod.tracked || pod.state != JobPod::State::kFailed) continue;
    if (tally.completed.Contains(*pod.index)) continue;
    const bool stopped_by_job =
        tally.declared != JobTally::Declared::kNothing && pod.object->terminating();
    if (stopped_by_job) continue;

    if (pod.action == JobPod::Action::kFailIndex ||
        pod.FailuresOfIndex().counted > spec.backoff_limit_per_index()) {
      tally.failed_indexes.Add(*pod.index);
    }
    const JobPod*& last = tally.awaiting_retry[*pod.index];
    if (last == nullptr || FailedLater(pod, *last)) last = &pod;
  }
  for (const JobPod* pod : tally.active) {
    if (pod->index) tally.awaiting_retry.erase(*pod->index);
  }
  std::erase_if(tally.awaiting_retry,
                [&](const auto& retry) { return tally.IsIndexFinished(retry.first); });
}

bool AwaitsRetry(const JobPod& pod, const JobTally& tally) {
  if (!pod.index) return false;
  const auto retry = tally.awaiting_retry.find(*pod.index);
  return retry != tally.awaiting_retry.end() && retry->second == &pod;
}

enum class CountingStep { kWait, kNoteSuccess, kNoteFailure, kRemoveFinalizer };

// Returns the next step for a tracked pod whose uid is not in the stored status.
CountingStep NextCountingStep(const JobPod& pod, const v1::JobSpec& spec, const JobTally& tally,
                              const IndexSet& stored_completed) {
  if (pod.state == JobPod::State::kSucceeded) {
    if (!IsIndexed(spec)) return CountingStep::kNoteSuccess;
    const bool index_is_unstored =
        pod.index && tally.completed.Contains(*pod.index) && !stored_completed.Contains(*pod.index);
    return index_is_unstored ? CountingStep::kWait : CountingStep::kRemoveFinalizer;
  }
  const bool failed =
      pod.state == JobPod::State::kFailed || tally.declared == JobTally::Declared::kFailureTarget;
  if (tally.declared == JobTally::Declared::kNothing && (!failed || AwaitsRetry(pod, tally))) {
    return CountingStep::kWait;
  }
  return failed && FailureCounts(pod, spec) ? CountingStep::kNoteFailure
                                            : CountingStep::kRemoveFinalizer;
}

// Removes the uids of the pods that are no longer tracked, and returns how many there were.
int RemoveUntracked(google::protobuf::RepeatedPtrField<std::string>& uids, const Uids& tracked) {
  const int before = uids.size();
  const auto is_untracked = [&](const std::string& uid) { return !tracked.contains(uid); };
  uids.erase(std::remove_if(uids.begin(), uids.end(), is_untracked), uids.end());
  return before - uids.size();
}

}  // namespace

JobTally JobTally::Of(const v1::Job& job, const std::vector<ObjectPtr>& pods) {
  const v1::JobSpec& spec = job.spec();
  const v1::JobStatus& status = job.status();
  JobTally tally{
      .declared = DeclaredOutcomeOf(status),
      .pods = PodsThatMatter(pods, spec),
      .succeeded = status.succeeded() + status.uncounted_terminated_pods().succeeded_size(),
      .failed = status.failed() + status.uncounted_terminated_pods().failed_size(),
      .completed = StoredIndexes(status.completed_indexes(), spec),
      .failed_indexes = StoredIndexes(status.failed_indexes(), spec)};
  const Uids noted = UncountedUidsOf(status);
  for (const JobPod& pod : tally.pods) {
    if (pod.state == JobPod::State::kActive) tally.active.push_back(&pod);
    if (pod.object->terminating() && !HasEnded(*pod.object)) ++tally.terminating;
    if (!pod.tracked || noted.contains(pod.object->uid())) continue;
    if (pod.state == JobPod::State::kFailed && FailureCounts(pod, spec)) ++tally.failed;
    if (pod.state != JobPod::State::kSucceeded) continue;
    ++tally.succeeded;
    if (pod.index && !tally.failed_indexes.Contains(*pod.index)) tally.completed.Add(*pod.index);
  }
  if (IsIndexed(spec)) tally.succeeded = tally.completed.size();
  if (spec.has_backoff_limit_per_index()) TallyIndexFailures(spec, tally);
  return tally;
}

bool PlanCounting(const v1::Job& job, const JobTally& tally, v1::JobStatus& status,
                  WorkloadPlan& plan) {
  const v1::JobSpec& spec = job.spec();
  const Uids noted = UncountedUidsOf(job.status());
  const IndexSet stored_completed = StoredIndexes(job.status().completed_indexes(), spec);
  v1::UncountedTerminatedPods& uncounted = *status.mutable_uncounted_terminated_pods();
  Uids tracked;
  for (const JobPod& pod : tally.pods) {
    if (!pod.tracked) continue;
    const absl::string_view uid = pod.object->uid();
    tracked.insert(uid);
    const CountingStep step = noted.contains(uid)
                                  ? CountingStep::kRemoveFinalizer
                                  : NextCountingStep(pod, spec, tally, stored_completed);
    if (step == CountingStep::kRemoveFinalizer) plan.Add(ToRemoveTrackingFinalizer(*pod.object));
    // To bound the size of the status, further pods wait for a later sync.
    if (uncounted.succeeded_size() + uncounted.failed_size() >= kMaxBurst) continue;
    if (step == CountingStep::kNoteSuccess) uncounted.add_succeeded(std::string(uid));
    if (step == CountingStep::kNoteFailure) uncounted.add_failed(std::string(uid));
  }
  const int newly_succeeded = RemoveUntracked(*uncounted.mutable_succeeded(), tracked);
  const int newly_failed = RemoveUntracked(*uncounted.mutable_failed(), tracked);
  status.set_succeeded(status.succeeded() + newly_succeeded);
  status.set_failed(status.failed() + newly_failed);
  if (IsIndexed(spec)) {
    status.set_succeeded(tally.completed.size());
    status.set_completed_indexes(tally.completed.ToString());
  }
  if (spec.has_backoff_limit_per_index()) {
    status.set_failed_indexes(tally.failed_indexes.ToString());
  }
  return tracked.empty();
}

}  // namespace pinnace::controller_manager
