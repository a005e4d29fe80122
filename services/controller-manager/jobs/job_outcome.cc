#include "services/controller-manager/jobs/job_outcome.h"

#include "libs/api/conditions.h"

namespace pinnace {
namespace {

bool HasFailedTooOften(const v1::JobSpec& spec, const JobTally& tally) {
  if (tally.failed > spec.backoff_limit()) return true;
  int64_t restarts = 0;
  for (const JobPod* pod : tally.active) restarts += pod->restarts;
  return spec.template_().spec().restart_policy() == "OnFailure" &&
         restarts >= std::max(spec.backoff_limit(), 1);
}

bool Meets(const v1::SuccessPolicyRule& rule, const IndexSet& completed) {
  if (!rule.has_succeeded_indexes()) return completed.size() >= rule.succeeded_count();
  const IndexSet wanted = IndexSet::Parse(rule.succeeded_indexes()).value_or(IndexSet());
  const int met = completed.CountSharedWith(wanted);
  return met > 0 && met >= (rule.has_succeeded_count() ? rule.succeeded_count() : wanted.size());
}

}  // namespace

absl::Time DeadlineOf(const v1::Job& job) {
  if (!job.spec().has_active_deadline_seconds() || !job.status().has_start_time() ||
      job.spec().suspend() || IsConditionTrue(job.status().conditions(), kJobSuspended)) {
    return absl::InfiniteFuture();
  }
  return FromTimestamp(job.status().start_time()) +
         absl::Seconds(job.spec().active_deadline_seconds());
}

std::optional<JobOutcome> OutcomeOf(const v1::Job& job, const JobTally& tally, absl::Time now) {
  const v1::JobSpec& spec = job.spec();
  for (const v1::JobCondition& condition : job.status().conditions()) {
    const bool success = condition.type() == kJobSuccessCriteriaMet;
    if (condition.status() == kTrue && (success || condition.type() == kJobFailureTarget)) {
      return JobOutcome{success, condition.reason(), condition.message()};
    }
  }
  for (const JobPod& pod : tally.pods) {
    if (pod.tracked && pod.ruling == JobPod::Ruling::kFailJob)
      return JobOutcome{false, "PodFailurePolicy", pod.why};
  }
  if (HasFailedTooOften(spec, tally)) {
    return JobOutcome{false, "BackoffLimitExceeded", "Job has reached the specified backoff limit"};
  }
  if (now >= DeadlineOf(job)) {
    return JobOutcome{false, "DeadlineExceeded", "Job was active longer than specified deadline"};
  }
  const int given_up = tally.given_up.size();
  if (spec.has_max_failed_indexes() && given_up > spec.max_failed_indexes()) {
    return JobOutcome{false, "MaxFailedIndexesExceeded",
                      "Job has exceeded the specified maximal number of failed indexes"};
  }
  if (given_up > 0 && given_up + tally.succeeded >= spec.completions()) {
    return JobOutcome{false, "FailedIndexes", "Job has failed indexes"};
  }
  for (int i = 0; i < spec.success_policy().rules_size() && tally.succeeded > 0; ++i) {
    if (Meets(spec.success_policy().rules(i), tally.completed)) {
      return JobOutcome{true, "SuccessPolicy", "Matched rules at index " + std::to_string(i)};
    }
  }
  if (tally.active.empty() &&
      tally.succeeded >= (spec.has_completions() ? spec.completions() : 1)) {
    return JobOutcome{true, "CompletionsReached", "Reached expected number of succeeded pods"};
  }
  return std::nullopt;
}

}  // namespace pinnace
