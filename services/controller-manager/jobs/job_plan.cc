#include "services/controller-manager/jobs/job_plan.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"
#include "services/controller-manager/jobs/job_backoff.h"
#include "services/controller-manager/jobs/job_outcome.h"
#include "services/controller-manager/jobs/job_scaling.h"

namespace pinnace::controller_manager {
namespace {

// A simulated pod ends within milliseconds, whereas in Kubernetes every Job takes seconds. A client
// that creates a Job and then starts to watch it, as Helm does with a hook, must still find it.
constexpr absl::Duration kShortestTimeToLive = absl::Seconds(2);

JobTally TallyOf(const WorkloadView& view, const v1::Job& job) {
  // Even a relabelled pod of a Job that is being deleted must be counted, to lose its finalizer.
  JobTally tally = JobTally::Of(job, view.Controlled(kinds::kPod));
  // No retry can be created in a namespace that is being deleted, so a pod that was held back for
  // one would hold up the namespace for ever.
  if (view.InTerminatingNamespace()) tally.awaiting_retry.clear();
  return tally;
}

class JobPlanner {
 public:
  JobPlanner(const WorkloadView& view, const v1::Job& job)
      : view_(view),
        job_(job),
        tally_(TallyOf(view, job)),
        streak_(NextFailureStreak(view.failure_streak, tally_)),
        status_(job.status()) {}

  WorkloadPlan Plan() && {
    const bool all_counted = PlanCounting(job_, tally_, status_, plan_);
    const auto is_ready = [](const JobPod* pod) { return IsPodReady(*pod->object); };
    status_.set_active(static_cast<int>(tally_.active.size()));
    status_.set_ready(static_cast<int>(absl::c_count_if(tally_.active, is_ready)));
    status_.set_terminating(tally_.terminating);

    if (const std::optional<JobOutcome> outcome = OutcomeOf(job_, tally_, view_.now)) {
      DeclareOutcome(*outcome);
      if (all_counted && tally_.active.empty() && tally_.terminating == 0) Finish(*outcome);
    } else {
      if (!view_.workload.terminating()) {
        SyncSuspendedCondition();
        ScalePods();
      }
      const absl::Time deadline = DeadlineOf(job_);
      if (deadline != absl::InfiniteFuture()) plan_.RequeueAfter(deadline - view_.now);
    }
    plan_.SetStatus(view_.workload, status_, std::move(events_));
    plan_.failure_streak = std::move(streak_);
    return std::move(plan_);
  }

 private:
  const v1::JobSpec& spec() const { return job_.spec(); }

  void ResetStartTime() { *status_.mutable_start_time() = ToTimestamp(view_.now); }

  // Sets a condition, unless it has that status already. An absent condition counts as False.
  void EnsureCondition(const ConditionState& state) {
    const v1::JobCondition* old = FindCondition(status_.conditions(), state.type);
    const absl::string_view old_status = old != nullptr ? absl::string_view(old->status()) : kFalse;
    if (old_status == state.status) return;
    v1::JobCondition& condition = SetCondition(*status_.mutable_conditions(), state, view_.now);
    *condition.mutable_last_probe_time() = ToTimestamp(view_.now);
  }

  void SyncSuspendedCondition() {
    const bool was_suspended = IsConditionTrue(status_.conditions(), kJobSuspended);
    if (spec().suspend() && !was_suspended) {
      EnsureCondition({kJobSuspended, kTrue, "JobSuspended", "Job suspended"});
      events_.push_back({"Suspended", "Job suspended"});
    } else if (!spec().suspend() && was_suspended) {
      EnsureCondition({kJobSuspended, kFalse, "JobResumed", "Job resumed"});
      events_.push_back({"Resumed", "Job resumed"});
      ResetStartTime();
    }
  }

  void ScalePods() {
    const std::vector<const JobPod*> surplus = SurplusPodsOf(spec(), tally_);
    for (const JobPod* pod : surplus) {
      if (pod->tracked) plan_.Add(ToRemoveTrackingFinalizer(*pod->object));
      DeleteActivePod(*pod);
    }
    if (surplus.empty()) PlanMissingPods(view_, job_, tally_, streak_, plan_);
  }

  void DeleteActivePod(const JobPod& pod) {
    plan_.DeletePod(*pod.object);
    status_.set_active(status_.active() - 1);
    status_.set_terminating(status_.terminating() + 1);
    if (IsPodReady(*pod.object)) status_.set_ready(status_.ready() - 1);
  }

  void DeclareOutcome(const JobOutcome& outcome) {
    const char* type = outcome.success ? kJobSuccessCriteriaMet : kJobFailureTarget;
    EnsureCondition({type, kTrue, outcome.reason, outcome.message});
    // Pods are deleted only once the outcome is stored, or their deletion could be taken for its
    // cause.
    if (tally_.declared == JobTally::Declared::kNothing) return;
    for (const JobPod* pod : tally_.active) DeleteActivePod(*pod);
  }

  void Finish(const JobOutcome& outcome) {
    if (!status_.has_start_time() && NeedsStartTimeToFinish(spec())) ResetStartTime();
    if (!outcome.success) {
      EnsureCondition({kJobFailed, kTrue, outcome.reason, outcome.message});
      events_.push_back({outcome.reason, outcome.message, /*warning=*/true});
      return;
    }
    EnsureCondition({kJobComplete, kTrue, outcome.reason, outcome.message});
    const absl::Time end = std::max(view_.now, FromTimestamp(status_.start_time()));
    *status_.mutable_completion_time() = ToTimestamp(end);
    if (spec().has_completions() && status_.succeeded() > spec().completions()) {
      events_.push_back({"TooManySucceededPods",
                         "More pods succeeded than spec.completions asks for",
                         /*warning=*/true});
    }
    events_.push_back({"Completed", "Job completed"});
  }

  const WorkloadView& view_;
  const v1::Job& job_;
  const JobTally tally_;
  FailureStreak streak_;
  v1::JobStatus status_;
  std::vector<WorkloadPlan::Event> events_;
  WorkloadPlan plan_;
};

// Deletes a finished Job once ttlSecondsAfterFinished has passed.
WorkloadPlan PlanExpiry(const WorkloadView& view, const v1::Job& job, absl::Time finished) {
  WorkloadPlan plan;
  if (!job.spec().has_ttl_seconds_after_finished() || view.workload.terminating()) return plan;
  // Another controller may have written a condition that does not say when the Job finished.
  if (finished == absl::UnixEpoch()) return plan;
  const absl::Duration time_to_live =
      std::max(absl::Seconds(job.spec().ttl_seconds_after_finished()), kShortestTimeToLive);
  const absl::Duration wait = finished + time_to_live - view.now;
  if (wait > absl::ZeroDuration()) {
    plan.RequeueAfter(wait);
  } else {
    Write deletion = Write::ToDelete(view.workload, {.propagation = Propagation::kForeground});
    // The deletion must conflict if the Job's time to live has just been raised.
    deletion.if_revision = view.workload.revision();
    plan.Add(std::move(deletion));
  }
  return plan;
}

}  // namespace

WorkloadPlan PlanJob(const WorkloadView& view) {
  auto job = view.workload.As<v1::Job>();
  if (const std::optional<absl::Time> finished = FinishTimeOf(job.status())) {
    return PlanExpiry(view, job, *finished);
  }
  if (IsManagedElsewhere(view.workload)) return {};
  // The deadline counts from here, so a deadline of 0 fails the Job before it has a pod.
  const bool may_run = !job.spec().suspend() && !view.workload.terminating();
  if (may_run && !job.status().has_start_time()) {
    *job.mutable_status()->mutable_start_time() = ToTimestamp(view.now);
  }
  return JobPlanner(view, job).Plan();
}

bool JobClaimsPods(const Object& job) { return !IsManagedElsewhere(job) && !HasJobFinished(job); }

}  // namespace pinnace::controller_manager
