#include "services/controller-manager/jobs/job_plan.h"

#include <set>

#include <absl/algorithm/container.h>

#include "libs/api/conditions.h"
#include "libs/api/pod_phase.h"
#include "libs/base/backoff.h"
#include "services/controller-manager/jobs/job_outcome.h"

namespace pinnace {
namespace {

constexpr Backoff kJobRetry{absl::Seconds(10), absl::Minutes(10)};

class JobPlanner {
 public:
  JobPlanner(const WorkloadView& view, const v1::Job& job)
      : view_(view),
        job_(job),
        tally_(JobTally::Of(job, view.Own(kinds::kPod))),
        status_(job.status()) {}

  WorkloadPlan Plan() && {
    const std::optional<JobOutcome> outcome = OutcomeOf(job_, tally_, view_.now);
    const bool all_counted = PlanCounting(job_, tally_, outcome.has_value(), status_, plan_);
    status_.set_active(static_cast<int>(tally_.active.size()));
    status_.set_terminating(tally_.terminating);
    status_.set_ready(static_cast<int>(absl::c_count_if(
        tally_.active, [](const JobPod* pod) { return IsPodReady(*pod->object); })));
    if (!spec().suspend() && !status_.has_start_time())
      *status_.mutable_start_time() = ToTimestamp(view_.now);

    if (outcome) {
      Conclude(*outcome, all_counted);
    } else {
      NoteSuspension();
      if (!view_.self.terminating()) Staff();
      if (DeadlineOf(job_) != absl::InfiniteFuture())
        plan_.LookAgainAfter(DeadlineOf(job_) - view_.now);
    }
    plan_.SetStatus(view_.self, status_, std::move(notices_));
    return std::move(plan_);
  }

 private:
  const v1::JobSpec& spec() const { return job_.spec(); }

  // Returns whether that is news.
  bool Declare(const ConditionState& state) {
    const v1::JobCondition* old = FindCondition(status_.conditions(), state.type);
    if (old != nullptr ? old->status() == state.status : state.status == kFalse) return false;
    *SetCondition(*status_.mutable_conditions(), state, view_.now).mutable_last_probe_time() =
        ToTimestamp(view_.now);
    return true;
  }

  void NoteSuspension() {
    if (spec().suspend()) {
      if (Declare({kJobSuspended, kTrue, "JobSuspended", "Job suspended"}))
        notices_.push_back({"Suspended", "Job suspended"});
    } else if (Declare({kJobSuspended, kFalse, "JobResumed", "Job resumed"})) {
      notices_.push_back({"Resumed", "Job resumed"});
      *status_.mutable_start_time() = ToTimestamp(view_.now);
    }
  }

  void Conclude(const JobOutcome& outcome, bool all_counted) {
    const auto& [success, reason, message] = outcome;
    // Pods go only once the outcome is stored, or their going could be taken for its cause.
    if (Declare({success ? kJobSuccessCriteriaMet : kJobFailureTarget, kTrue, reason, message}) &&
        !tally_.active.empty())
      return;
    for (const JobPod* pod : tally_.active) success ? Dismiss(*pod) : plan_.DeletePod(*pod->object);
    if (!all_counted || !tally_.active.empty() || tally_.terminating > 0) return;
    Declare({success ? kJobComplete : kJobFailed, kTrue, reason, message});
    if (success) *status_.mutable_completion_time() = ToTimestamp(view_.now);
    notices_.push_back(
        {success ? "Completed" : reason, success ? "Job completed" : message, !success});
  }

  void Dismiss(const JobPod& pod) {
    plan_.Add(ToUntrack(*pod.object));
    plan_.DeletePod(*pod.object);
  }

  int WantedActive() const {
    if (spec().suspend()) return 0;
    if (spec().has_completions())
      return std::clamp(spec().completions() - tally_.succeeded, 0, spec().parallelism());
    return tally_.succeeded > 0 ? std::min(status_.active(), spec().parallelism())
                                : spec().parallelism();
  }

  void Staff() {
    // The pods that have come furthest are kept.
    std::vector<const JobPod*> active = tally_.active;
    const auto progress = [](const JobPod* pod) {
      return std::tuple(!pod->object->node_name().empty(), PhaseOf(*pod->object) == kRunning,
                        IsPodReady(*pod->object), -absl::ToUnixSeconds(pod->object->created()));
    };
    absl::c_stable_sort(
        active, [&](const JobPod* a, const JobPod* b) { return progress(a) > progress(b); });
    int room = WantedActive();
    std::set<int> busy;
    for (const JobPod* pod : active) {
      const bool useful = !IsIndexed(spec()) || (pod->index && !tally_.IsSettled(*pod->index) &&
                                                 !busy.contains(*pod->index));
      if (!useful || room == 0) {
        Dismiss(*pod);
        continue;
      }
      --room;
      busy.insert(pod->index.value_or(-1));
    }
    for (const JobPod& pod : tally_.pods) {
      if (pod.state != JobPod::State::kLeaving) continue;
      --room;
      busy.insert(pod.index.value_or(-1));
    }
    if (room <= 0 || (!spec().has_backoff_limit_per_index() && MustWait(RetryTime()))) return;
    if (IsIndexed(spec())) return StartIndexes(room, busy);
    const v1::Pod pod = NewJobPod(job_, view_.self, std::nullopt, 0);
    while (room-- > 0 && plan_.MayCreate(view_)) plan_.CreatePod(pod);
  }

  void StartIndexes(int room, const std::set<int>& busy) {
    for (int index = tally_.completed.FirstMissingFrom(0); index < spec().completions() && room > 0;
         index = tally_.completed.FirstMissingFrom(index + 1)) {
      if (busy.contains(index) || tally_.IsSettled(index)) continue;
      const auto retry = tally_.awaiting_retry.find(index);
      const JobPod* failed = retry != tally_.awaiting_retry.end() ? retry->second : nullptr;
      if (failed != nullptr &&
          MustWait(failed->ended_at + kJobRetry.After(failed->earlier_failures + 1)))
        continue;
      if (!plan_.MayCreate(view_)) return;
      plan_.CreatePod(
          NewJobPod(job_, view_.self, index, failed != nullptr ? failed->FailuresOfIndex() : 0));
      --room;
    }
  }

  // By the pods that are still there. One that the Job dismissed is deleted and has no finalizer.
  absl::Time RetryTime() const {
    absl::Time last_success = absl::InfinitePast();
    for (const JobPod& pod : tally_.pods) {
      if (pod.state == JobPod::State::kSucceeded)
        last_success = std::max(last_success, pod.ended_at);
    }
    int failures = 0;
    absl::Time last_failure = absl::InfinitePast();
    for (const JobPod& pod : tally_.pods) {
      if (pod.state != JobPod::State::kFailed || pod.ended_at < last_success ||
          (pod.object->terminating() && !pod.tracked))
        continue;
      ++failures;
      last_failure = std::max(last_failure, pod.ended_at);
    }
    return failures == 0 ? absl::InfinitePast() : last_failure + kJobRetry.After(failures);
  }

  bool MustWait(absl::Time until) {
    if (until > view_.now) plan_.LookAgainAfter(until - view_.now);
    return until > view_.now;
  }

  const WorkloadView& view_;
  const v1::Job& job_;
  const JobTally tally_;
  v1::JobStatus status_;
  std::vector<WorkloadPlan::Notice> notices_;
  WorkloadPlan plan_;
};

WorkloadPlan PlanExpiry(const WorkloadView& view, const v1::Job& job, absl::Time finished) {
  WorkloadPlan plan;
  if (!job.spec().has_ttl_seconds_after_finished() || view.self.terminating()) return plan;
  const absl::Duration left =
      finished + absl::Seconds(job.spec().ttl_seconds_after_finished()) - view.now;
  if (left > absl::ZeroDuration()) {
    plan.LookAgainAfter(left);
  } else {
    Write deletion = Write::ToDelete(view.self, {.propagation = Propagation::kForeground});
    deletion.if_revision = view.self.revision();  // Its time to live may just have been raised.
    plan.Add(std::move(deletion));
  }
  return plan;
}

}  // namespace

WorkloadPlan PlanJob(const WorkloadView& view) {
  const auto job = view.self.As<v1::Job>();
  if (const std::optional<absl::Time> finished = FinishOf(job.status()))
    return PlanExpiry(view, job, *finished);
  if (job.spec().has_managed_by() && job.spec().managed_by() != "kubernetes.io/job-controller")
    return {};
  return JobPlanner(view, job).Plan();
}

}  // namespace pinnace
