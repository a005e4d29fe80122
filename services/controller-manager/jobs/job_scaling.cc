#include "services/controller-manager/jobs/job_scaling.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <tuple>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>

#include "services/controller-manager/jobs/job_backoff.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {
namespace {

int WantedActive(const v1::JobSpec& spec, const JobTally& tally) {
  if (spec.suspend()) return 0;
  if (spec.has_completions()) {
    return std::clamp(spec.completions() - tally.succeeded, 0, spec.parallelism());
  }
  return tally.succeeded > 0 ? static_cast<int>(tally.active.size()) : spec.parallelism();
}

// The pod that has come furthest is first. Of two equal ones, the higher index is.
std::vector<const JobPod*> ByProgress(const std::vector<const JobPod*>& pods) {
  const auto progress_of = [](const JobPod& pod) {
    const PodView view = PodView::Of(pod.object);
    const bool bound = !pod.object->node_name().empty();
    return std::tuple(bound, view.phase, view.ready, -view.ready_since, -view.restarts,
                      -view.sidecar_restarts, -absl::ToUnixSeconds(pod.object->created()),
                      pod.index);
  };
  struct Ranked {
    decltype(progress_of(JobPod())) progress;
    const JobPod* pod;
  };
  std::vector<Ranked> ranked;
  ranked.reserve(pods.size());
  for (const JobPod* pod : pods) ranked.push_back({progress_of(*pod), pod});
  absl::c_stable_sort(ranked,
                      [](const Ranked& a, const Ranked& b) { return a.progress > b.progress; });
  std::vector<const JobPod*> sorted;
  sorted.reserve(ranked.size());
  for (const Ranked& each : ranked) sorted.push_back(each.pod);
  return sorted;
}

// The lowest `count` indexes that have neither an outcome nor a pod.
std::vector<int> PendingIndexes(const v1::JobSpec& spec, const JobTally& tally, int count) {
  absl::flat_hash_set<int> busy;
  for (const JobPod& pod : tally.pods) {
    const bool holds_index =
        pod.state == JobPod::State::kActive || pod.state == JobPod::State::kTerminating;
    if (pod.index && holds_index) busy.insert(*pod.index);
  }
  std::vector<int> pending;
  int index = tally.completed.FirstMissingFrom(0);
  while (index < spec.completions() && std::ssize(pending) < count) {
    if (!busy.contains(index) && !tally.IsSettled(index)) pending.push_back(index);
    index = tally.completed.FirstMissingFrom(index + 1);
  }
  return pending;
}

void PlanIndexedPods(const WorkloadView& view, const v1::Job& job, const JobTally& tally, int count,
                     WorkloadPlan& plan) {
  for (const int index : PendingIndexes(job.spec(), tally, count)) {
    IndexFailures failures;
    if (const auto retry = tally.awaiting_retry.find(index); retry != tally.awaiting_retry.end()) {
      const absl::Duration wait = RetryTimeOfIndex(*retry->second) - view.now;
      if (wait > absl::ZeroDuration()) {
        plan.RequeueAfter(wait);
        continue;
      }
      failures = retry->second->FailuresOfIndex();
    }
    if (!plan.MayCreate(view)) return;
    plan.CreatePod(NewJobPod(job, view.workload, index, failures));
  }
}

}  // namespace

std::vector<const JobPod*> SurplusPodsOf(const v1::JobSpec& spec, const JobTally& tally) {
  const int wanted = WantedActive(spec, tally);
  if (!IsIndexed(spec) && std::ssize(tally.active) <= wanted) return {};
  std::vector<const JobPod*> surplus;
  absl::flat_hash_set<int> kept_indexes;
  int kept = 0;
  for (const JobPod* pod : ByProgress(tally.active)) {
    const bool has_own_index = pod->index && kept_indexes.insert(*pod->index).second;
    if (kept < wanted && (has_own_index || !IsIndexed(spec))) {
      ++kept;
    } else {
      surplus.push_back(pod);
    }
  }
  return surplus;
}

void PlanMissingPods(const WorkloadView& view, const v1::Job& job, const JobTally& tally,
                     const FailureStreak& streak, WorkloadPlan& plan) {
  const v1::JobSpec& spec = job.spec();
  int missing = WantedActive(spec, tally) - static_cast<int>(tally.active.size());
  for (const JobPod& pod : tally.pods) {
    if (pod.state == JobPod::State::kTerminating) --missing;
  }
  if (missing <= 0) return;
  if (!spec.has_backoff_limit_per_index()) {
    const absl::Duration wait = RetryTimeOfJob(streak) - view.now;
    if (wait > absl::ZeroDuration()) return plan.RequeueAfter(wait);
  }
  if (IsIndexed(spec)) return PlanIndexedPods(view, job, tally, missing, plan);
  const v1::Pod pod = NewJobPod(job, view.workload, std::nullopt, {});
  for (int i = 0; i < missing && plan.MayCreate(view); ++i) plan.CreatePod(pod);
}

}  // namespace pinnace::controller_manager
