#include "libs/kinds/batch/job_status_validation.h"

#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/checks/checks.h"
#include "libs/kinds/batch/job_policy_validation.h"
#include "libs/object/conditions.h"
#include "libs/object/equality.h"
#include "libs/views/jobs.h"

namespace pinnace {
namespace {

class JobStatusValidator {
 public:
  JobStatusValidator(const v1::Job& job, const v1::JobStatus& old, FieldErrors& errors)
      : spec_(job.spec()), status_(job.status()), old_(old), errors_(errors) {}

  void Validate() {
    ValidateCounts();
    ValidateUncountedPods();
    ValidateOutcome();
    ValidateStartTime();
    ValidateCompletionTime();
    ValidateIndexes();
    ValidateNothingRunsOnceFinished();
  }

 private:
  static bool IsFinished(const v1::JobStatus& status) { return FinishTimeOf(status).has_value(); }

  // These functions test a condition: whether it is True in the new status, whether it was True in
  // the old one, and whether the two differ.
  bool IsTrue(const char* type) const { return IsConditionTrue(status_.conditions(), type); }
  bool WasTrue(const char* type) const { return IsConditionTrue(old_.conditions(), type); }
  bool Changed(const char* type) const { return IsTrue(type) != WasTrue(type); }
  bool JustFinished() const { return IsFinished(status_) && !IsFinished(old_); }

  bool StartTimeChanged() const {
    return status_.has_start_time() != old_.has_start_time() ||
           FromTimestamp(status_.start_time()) != FromTimestamp(old_.start_time());
  }
  bool CompletionTimeChanged() const {
    return status_.has_completion_time() != old_.has_completion_time() ||
           FromTimestamp(status_.completion_time()) != FromTimestamp(old_.completion_time());
  }
  bool FailedIndexesChanged() const {
    return status_.has_failed_indexes() != old_.has_failed_indexes() ||
           status_.failed_indexes() != old_.failed_indexes();
  }

  // An Indexed Job that is scaled down forgets the successes of the indexes that it has lost.
  bool SuccessesMayFall() const {
    if (!IsIndexed(spec_)) return false;
    if (spec_.completions() == spec_.parallelism()) return true;
    const std::optional<IndexSet> completed = IndexSet::Parse(old_.completed_indexes());
    return completed && completed->end() > spec_.completions();
  }

  void ValidateCounts() {
    for (const auto& [field, count] : {std::pair("active", status_.active()),
                                       {"succeeded", status_.succeeded()},
                                       {"failed", status_.failed()},
                                       {"ready", status_.ready()},
                                       {"terminating", status_.terminating()}}) {
      ValidateNotNegative(count, path_.Child(field), errors_);
    }
    if (status_.failed() < old_.failed()) {
      errors_.Invalid(path_.Child("failed"), status_.failed(), "cannot be lowered");
    }
    if (status_.succeeded() < old_.succeeded() && !SuccessesMayFall()) {
      errors_.Invalid(path_.Child("succeeded"), status_.succeeded(), "cannot be lowered");
    }
    const bool changed = status_.ready() != old_.ready() || status_.active() != old_.active();
    if (changed && status_.has_ready() && status_.ready() > status_.active()) {
      errors_.Invalid(path_.Child("ready"), status_.ready(), "cannot be more than status.active");
    }
  }

  void ValidateUncountedPods() {
    const FieldPath path = path_.Child("uncountedTerminatedPods");
    const v1::UncountedTerminatedPods& uncounted = status_.uncounted_terminated_pods();
    NameSet seen;
    const auto validate = [&](const Repeated<std::string>& uids, const FieldPath& list_path) {
      for (int i = 0; i < uids.size(); ++i) {
        if (uids[i].empty()) {
          errors_.Invalid(list_path.Index(i), uids[i], "must be the uid of a pod");
        } else {
          ValidateUnique(uids[i], seen, list_path.Index(i), errors_);
        }
      }
    };
    validate(uncounted.succeeded(), path.Child("succeeded"));
    validate(uncounted.failed(), path.Child("failed"));
  }

  void ValidateOutcome() {
    const FieldPath path = path_.Child("conditions");
    ValidateTransitionTimes(status_.conditions(), path, errors_);
    for (const char* type : {kJobFailed, kJobComplete, kJobFailureTarget, kJobSuccessCriteriaMet}) {
      if (WasTrue(type) && !IsTrue(type)) {
        errors_.Invalid(path, absl::StrCat(type, " must stay True once it is"));
      }
    }
    for (const char* success : {kJobComplete, kJobSuccessCriteriaMet}) {
      for (const char* failure : {kJobFailed, kJobFailureTarget}) {
        if (IsTrue(success) && IsTrue(failure) && (Changed(success) || Changed(failure))) {
          errors_.Invalid(path, absl::StrCat(success, " and ", failure, " cannot both be True"));
        }
      }
    }
    // Each terminal condition needs the interim condition that announces it.
    for (const auto& [terminal, interim] :
         {std::pair<const char*, const char*>(kJobFailed, kJobFailureTarget),
          {kJobComplete, kJobSuccessCriteriaMet}}) {
      if (IsTrue(terminal) && Changed(terminal) && !IsTrue(interim)) {
        errors_.Invalid(path, absl::StrCat(terminal, " can be True only if ", interim, " is too"));
      }
    }
    if (WasTrue(kJobComplete) && !WasTrue(kJobSuccessCriteriaMet) &&
        IsTrue(kJobSuccessCriteriaMet)) {
      errors_.Invalid(path, "SuccessCriteriaMet cannot be added to a Job that is Complete");
    }
  }

  void ValidateStartTime() {
    const FieldPath path = path_.Child("startTime");
    ValidateTime(status_.start_time(), path, errors_);
    const bool lacks_start_time =
        IsFinished(status_) && !status_.has_start_time() && NeedsStartTimeToFinish(spec_);
    if (lacks_start_time && (JustFinished() || StartTimeChanged())) {
      errors_.Required(path, "a finished Job must have one");
    }
    const v1::JobCondition* suspended = FindCondition(status_.conditions(), kJobSuspended);
    const bool resumes =
        WasTrue(kJobSuspended) && suspended != nullptr && suspended->status() == kFalse;
    if (old_.has_start_time() && StartTimeChanged() && !spec_.suspend() && !resumes) {
      errors_.Required(path, "it can change only while the Job is suspended, or as it resumes");
    }
  }

  void ValidateCompletionTime() {
    const FieldPath path = path_.Child("completionTime");
    ValidateTime(status_.completion_time(), path, errors_);
    const bool changed = CompletionTimeChanged();
    if (!status_.has_completion_time()) {
      if (IsTrue(kJobComplete) && (changed || Changed(kJobComplete))) {
        errors_.Required(path, "a Job that is Complete must have one");
      }
      return;
    }
    if (!IsTrue(kJobComplete) && (changed || Changed(kJobComplete))) {
      errors_.Invalid(path, "only a Job that is Complete can have one");
    }
    if (changed && old_.has_completion_time()) errors_.Invalid(path, "cannot be changed");
    if ((changed || StartTimeChanged()) && status_.has_start_time() &&
        FromTimestamp(status_.completion_time()) < FromTimestamp(status_.start_time())) {
      errors_.Invalid(path, "cannot be before status.startTime");
    }
  }

  void ValidateIndexes() {
    const FieldPath completed_path = path_.Child("completedIndexes");
    const FieldPath failed_path = path_.Child("failedIndexes");
    const std::string& completed = status_.completed_indexes();
    const std::string& failed = status_.failed_indexes();
    const bool completed_changed = completed != old_.completed_indexes();
    if (completed_changed && !completed.empty()) {
      if (IsIndexed(spec_)) {
        ValidateJobIndexes(completed, spec_.completions(), completed_path, errors_);
      } else {
        errors_.Invalid(completed_path, completed, "needs spec.completionMode: Indexed");
      }
    }
    if (FailedIndexesChanged() && status_.has_failed_indexes()) {
      if (spec_.has_backoff_limit_per_index()) {
        ValidateJobIndexes(failed, spec_.completions(), failed_path, errors_);
      } else {
        errors_.Invalid(failed_path, failed, "needs spec.backoffLimitPerIndex");
      }
    }
    if (failed.empty() || (!completed_changed && !FailedIndexesChanged())) return;
    const std::optional<IndexSet> completed_set = IndexSet::Parse(completed);
    const std::optional<IndexSet> failed_set = IndexSet::Parse(failed);
    if (completed_set && failed_set && completed_set->CountSharedWith(*failed_set) > 0) {
      errors_.Invalid(failed_path, failed, "cannot share an index with status.completedIndexes");
    }
  }

  void ValidateNothingRunsOnceFinished() {
    if (!IsFinished(status_)) return;
    const auto validate = [&](absl::string_view field, int count, int old_count) {
      if (count > 0 && (JustFinished() || count != old_count)) {
        errors_.Invalid(path_.Child(field), count, "must be 0 once the Job has finished");
      }
    };
    validate("active", status_.active(), old_.active());
    validate("terminating", status_.terminating(), old_.terminating());
    const v1::UncountedTerminatedPods& uncounted = status_.uncounted_terminated_pods();
    const bool any_uncounted = !uncounted.succeeded().empty() || !uncounted.failed().empty();
    if (any_uncounted &&
        (JustFinished() || !SemanticallyEqual(uncounted, old_.uncounted_terminated_pods()))) {
      errors_.Invalid(path_.Child("uncountedTerminatedPods"),
                      "must be empty once the Job has finished");
    }
  }

  const v1::JobSpec& spec_;
  const v1::JobStatus& status_;
  const v1::JobStatus& old_;
  FieldErrors& errors_;
  const FieldPath path_{"status"};
};

}  // namespace

void ValidateJobStatus(const v1::Job& job, const v1::JobStatus& old, FieldErrors& errors) {
  JobStatusValidator(job, old, errors).Validate();
}

}  // namespace pinnace
