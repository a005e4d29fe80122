#include "services/controller-manager/jobs/job_outcome.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/views/pod_status.h"

namespace pinnace::controller_manager {
namespace {

JobOutcome Success(std::string reason, std::string message) {
  return {.success = true, .reason = std::move(reason), .message = std::move(message)};
}

JobOutcome Failure(std::string reason, std::string message) {
  return {.success = false, .reason = std::move(reason), .message = std::move(message)};
}

bool IsPastBackoffLimit(const v1::JobSpec& spec, const JobTally& tally) {
  if (tally.failed > spec.backoff_limit()) return true;
  if (spec.template_().spec().restart_policy() != "OnFailure") return false;
  // Under OnFailure a pod does not fail, so the restarts of its containers count as failures.
  int64_t restarts = 0;
  for (const JobPod& pod : tally.pods) {
    if (!HasEnded(*pod.object)) restarts += pod.restarts;
  }
  return restarts >= std::max(spec.backoff_limit(), 1);
}

bool MatchesSuccessRule(const v1::SuccessPolicyRule& rule, const IndexSet& completed) {
  if (!rule.has_succeeded_indexes()) return completed.size() >= rule.succeeded_count();
  const IndexSet wanted = IndexSet::Parse(rule.succeeded_indexes()).value_or(IndexSet());
  if (wanted.size() == 0) return false;
  const int needed = rule.has_succeeded_count() ? rule.succeeded_count() : wanted.size();
  return completed.CountSharedWith(wanted) >= needed;
}

// Returns whether the Job has all the successes that it needs, and no active pod to wait for. A
// work queue, which is a Job without `completions`, waits for its other pods after its first
// success, unless it is suspended and so must stop them. A Job that is being deleted also waits.
// Any other Job has no more use for its active pods.
bool HasReachedCompletions(const v1::Job& job, const JobTally& tally) {
  const v1::JobSpec& spec = job.spec();
  const int needed = spec.has_completions() ? spec.completions() : 1;
  if (tally.succeeded < needed) return false;
  if (tally.active.empty()) return true;
  if (job.metadata().has_deletion_timestamp()) return false;
  return spec.has_completions() || spec.suspend();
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
    if (pod.state == JobPod::State::kFailed && pod.action == JobPod::Action::kFailJob) {
      return Failure("PodFailurePolicy", pod.matched_rule);
    }
  }
  if (IsPastBackoffLimit(spec, tally)) {
    return Failure("BackoffLimitExceeded", "Job has reached the specified backoff limit");
  }
  if (now >= DeadlineOf(job)) {
    return Failure("DeadlineExceeded", "Job was active longer than specified deadline");
  }
  const int failed_indexes = tally.failed_indexes.size();
  if (spec.has_max_failed_indexes() && failed_indexes > spec.max_failed_indexes()) {
    return Failure("MaxFailedIndexesExceeded",
                   "Job has exceeded the specified maximal number of failed indexes");
  }
  if (failed_indexes > 0 && failed_indexes + tally.succeeded >= spec.completions()) {
    return Failure("FailedIndexes", "Job has failed indexes");
  }
  if (tally.succeeded > 0) {
    for (int i = 0; i < spec.success_policy().rules_size(); ++i) {
      if (MatchesSuccessRule(spec.success_policy().rules(i), tally.completed)) {
        return Success("SuccessPolicy", absl::StrCat("Matched rules at index ", i));
      }
    }
  }
  if (HasReachedCompletions(job, tally)) {
    return Success("CompletionsReached", "Reached expected number of succeeded pods");
  }
  return std::nullopt;
}

}  // namespace pinnace::controller_manager
