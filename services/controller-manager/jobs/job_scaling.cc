#include "services/controller-manager/jobs/job_scaling.h"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <iterator>
#include <optional>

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

// An active pod's progress. The fields are compared in order, and greater means more progress.
struct PodProgress {
  bool bound = false;
  PodView::Phase phase = PodView::Phase::kPending;
  bool ready = false;
  int64_t negated_ready_since = 0;
  int32_t negated_restarts = 0;
  int32_t negated_sidecar_restarts = 0;
  int64_t negated_creation_time = 0;
  std::optional<int> index;  // Only breaks ties.

  friend auto operator<=>(const PodProgress&, const PodProgress&) = default;
};

PodProgress ProgressOf(const JobPod& pod) {
  const PodView view = PodView::Of(pod.object);
  return {.bound = !pod.object->node_name().empty(),
          .phase = view.phase,
          .ready = view.ready,
          .negated_ready_since = -view.ready_since,
          .negated_restarts = -view.restarts,
          .negated_sidecar_restarts = -view.sidecar_restarts,
          .negated_creation_time = -absl::ToUnixSeconds(pod.object->created()),
          .index = pod.index};
}

// Returns the pods, in order of decreasing progress.
std::vector<const JobPod*> SortedByProgress(const std::vector<const JobPod*>& pods) {
  struct RankedPod {
    PodProgress progress;
    const JobPod* pod;
  };
  std::vector<RankedPod> ranked_pods;
  ranked_pods.reserve(pods.size());
  for (const JobPod* pod : pods) ranked_pods.push_back({ProgressOf(*pod), pod});
  absl::c_stable_sort(
      ranked_pods, [](const RankedPod& a, const RankedPod& b) { return a.progress > b.progress; });
  std::vector<const JobPod*> sorted;
  sorted.reserve(pods.size());
  for (const RankedPod& ranked : ranked_pods) sorted.push_back(ranked.pod);
  return sorted;
}

// Returns the lowest `count` indexes that have not finished and have no pod.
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
    if (!busy.contains(index) && !tally.IsIndexFinished(index)) pending.push_back(index);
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
  absl::flat_hash_set<int> seen_indexes;
  int kept = 0;
  for (const JobPod* pod : SortedByProgress(tally.active)) {
    const bool has_own_index = pod->index && !seen_indexes.contains(*pod->index);
    if (has_own_index) seen_indexes.insert(*pod->index);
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
    if (wait > absl::ZeroDuration()) {
      plan.RequeueAfter(wait);
      return;
    }
  }
  if (IsIndexed(spec)) {
    PlanIndexedPods(view, job, tally, missing, plan);
    return;
  }
  const v1::Pod pod =
      NewJobPod(job, view.workload, /*index=*/std::nullopt, /*earlier_failures=*/{});
  for (int i = 0; i < missing && plan.MayCreate(view); ++i) plan.CreatePod(pod);
}

}  // namespace pinnace::controller_manager
